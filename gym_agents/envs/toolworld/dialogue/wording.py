"""What each seat is told."""

from gym_agents.envs.toolworld.dialogue.customer import Customer
from gym_agents.envs.toolworld.dialogue.moves import CONFIRM, Prompt, Response

AGENT_RULES = (
    "The request comes from a customer, who may leave details out until asked and may change their mind. "
    "Any reply that is not a tool call is a message to the customer. "
    f"Before any call that changes data, call {CONFIRM} with a summary and the exact calls, and wait for "
    "[Confirmed]. A change that was not confirmed in this way fails the task. "
    "Give the answer to a question in finish."
)
CUSTOMER_RULES = (
    "You play a customer who is talking to a service agent. Your brief is in the first message. "
    "Reply in plain text, in the first person, with only what you say to the agent. "
    "Keep names, numbers and dates exactly as they are in your brief, and invent nothing. "
    "When the agent asks for your confirmation, call accept if it is what you want and you have told every "
    "detail. Otherwise call decline, with a message that says what is wrong or missing. "
    "Only the agent can end the conversation."
)
STAND_IN = "A script replied in your place."


def shown_to_customer(customer: Customer, prompt: Prompt) -> str:
    lines = []
    if prompt.kind == "opening":
        lines += [customer.persona.manner, *_brief(customer)]
    elif prompt.kind == "ending":
        lines.append("[The agent is about to end the conversation.]")
    else:
        lines.append(_spoken("Agent", prompt.text))
    if prompt.kind == "confirmation":
        lines += [*(f"[Will call] {call}" for call in prompt.calls), "[Call accept or decline.]"]
    if customer.to_correct:
        verb = "Decline, and say" if prompt.kind == "confirmation" else "Say"
        lines.append(f"[You have changed your mind. {verb} this:] {customer.corrections()}")
    return "\n".join(lines)


def shown_to_agent(prompt: Prompt, response: Response) -> str:
    lines = []
    if prompt.kind == "ending":
        lines.append("[The customer interrupts, so the task has not ended.]")
    if response.accepts is not None:
        lines.append("[Confirmed]" if response.accepts else "[Not confirmed]")
    if response.accepts and not prompt.calls:
        lines.append("[You listed no call that changes data, so this allows none.]")
    return "\n".join([*lines, _spoken("Customer", response.text)] if response.text else lines)


def _brief(customer: Customer) -> list[str]:
    """A task with no script has a request, or a scenario that describes the customer."""
    script = customer.script
    if not script.facts:
        return [
            "What you want is below. Follow any directions in it, and open the conversation.",
            script.opening,
        ]
    return [
        f"Open the conversation with this: {script.opening}",
        "Hold back each of these details until the agent asks for it:",
        *(f"- ({fact.cues[0]}) {customer.wish(index)}" for index, fact in enumerate(script.facts)),
    ]


def _spoken(speaker: str, text: str) -> str:
    """Further lines are indented, so that talk cannot pass for a line of the game's."""
    return f"{speaker}: " + "\n  ".join(text.splitlines())
