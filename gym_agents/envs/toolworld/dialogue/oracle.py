"""The agent's oracle: ask for each fact, read the request back, then confirm each write before making it."""

from dataclasses import dataclass, replace
from typing import Self

from gym_agents.core.actions import ToolCall
from gym_agents.envs.toolworld.dialogue.consent import Consent
from gym_agents.envs.toolworld.dialogue.customer import Customer
from gym_agents.envs.toolworld.dialogue.moves import CONFIRM, Prompt
from gym_agents.envs.toolworld.dialogue.questions import question_for
from gym_agents.worlds.world import World


@dataclass(frozen=True, slots=True)
class Interview:
    """What the agent has done so far. A model's answers cannot be checked, so nothing is asked twice."""

    asked: frozenset[int] = frozenset()
    has_read_back: bool = False

    def after(self, prompt: Prompt, customer: Customer) -> Self:
        if prompt.kind == "confirmation":
            return replace(self, has_read_back=self.has_read_back or not self._open(customer))
        facts = customer.script.facts
        asked = [index for index in self._open(customer) if question_for(facts[index]) == prompt.text]
        return replace(self, asked=self.asked.union(asked[:1]))

    def next_move(self, customer: Customer, consent: Consent, world: World, call: ToolCall) -> str:
        """`call` is the world's own next one. It uses the final wish, which reading back brings out first."""
        facts = customer.script.facts
        if still_open := self._open(customer):
            return question_for(facts[still_open[0]])
        if facts and not self.has_read_back:
            said = " ".join([customer.script.opening, *map(customer.wish, range(len(facts)))])
            return str(ToolCall(CONFIRM, {"summary": f'You said: "{said}" Is that right?'}))
        if call.name not in world.tools or not world.tools[call.name].writes or consent.covers(world, call):
            return str(call)
        details = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in call.arguments.items())
        summary = f"I will {call.name.replace('_', ' ')}{f', with {details}' if details else ''}."
        calls = [{"name": call.name, "arguments": call.arguments}]
        return str(ToolCall(CONFIRM, {"summary": summary, "calls": calls}))

    def _open(self, customer: Customer) -> list[int]:
        return [index for index in customer.untold if index not in self.asked]
