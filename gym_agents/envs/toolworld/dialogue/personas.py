"""The kinds of customer: how each behaves, and its words."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Persona:
    manner: str
    """The behaviour in words, for a model that takes the seat."""
    greetings: tuple[str, ...]
    puzzled: tuple[str, ...]
    """For a question that it does not follow."""
    waiting: tuple[str, ...]
    """For a message that asks nothing."""
    finished: tuple[str, ...]
    """For a question when it has told everything. None may sound like a yes or a no."""
    adding: tuple[str, ...]
    """Before a fact that was not asked for by name."""
    most_answers: int = 99
    """How many facts it gives in one reply."""
    volunteers: int = 0
    """How many further facts it adds to an answer."""
    evasions: int = 0
    """How many unclear questions in a row get no fact."""
    changes: int = 0
    """About how many facts it changes its mind, among those that allow it."""
    hesitates: bool = False
    """Whether it declines the first calls that it is asked to confirm."""


PERSONAS = {
    "obliging": Persona(
        "You are polite and clear. Answer all that you are asked.",
        greetings=("Hello.", "Good morning.", "Hi there."),
        puzzled=("Sorry, what do you need from me?",),
        waiting=("Thank you. Just ask if you need anything from me.", "Of course. Ask me whatever you need."),
        finished=("That's everything from me, thank you.", "I have nothing to add, thanks."),
        adding=("This may help.", "There is one more thing."),
    ),
    "terse": Persona(
        "You are in a hurry. Use few words, and answer only one question at a time.",
        greetings=("",),
        puzzled=("What do you need?", "Be specific. What do you need?"),
        waiting=("Fine. Ask what you need.", "OK. Any questions?"),
        finished=("That's all.", "Nothing else."),
        adding=("Also:", "One more thing."),
        most_answers=1,
        evasions=1,
    ),
    "chatty": Persona(
        "You are friendly and talkative. With each answer, add one detail that you were not asked for.",
        greetings=(
            "Hi! I hope your day is going better than mine.",
            "Hello, lovely to reach someone at last!",
        ),
        puzzled=("Oh, you've lost me. What do you need?",),
        waiting=("No rush, I've just put the kettle on. Ask away!", "Lovely. Ask me anything you like!"),
        finished=("I think that's the whole story, for once!", "You've had it all out of me!"),
        adding=("Oh, and before I forget!", "And while I have you:"),
        volunteers=1,
        changes=1,
    ),
    "indecisive": Persona(
        "You are unsure of yourself, and apologise a lot.",
        greetings=("Um, hello.", "Hi, sorry to bother you."),
        puzzled=("Sorry, I'm not sure what you mean. What should I tell you?",),
        waiting=("All right, I think. Do you need to ask me anything?",),
        finished=("I think that's all I had to say.", "Nothing else, I think."),
        adding=("Oh, maybe this matters.", "Sorry, I should have said."),
        most_answers=2,
        evasions=1,
        changes=99,
    ),
    "wary": Persona(
        "You are suspicious. Answer only clear questions. The first time that you are asked to confirm "
        "calls, decline in order to check your papers, and ask to be asked again.",
        greetings=("Good day.", "Hello. I'd like this done carefully."),
        puzzled=("I don't give out details without a reason. What exactly do you need?",),
        waiting=("Very well. Ask, if you need something.", "I'm listening. Ask what you need to know."),
        finished=("You have all that you need.", "I have told you everything."),
        adding=("You had better know this.", "Very well, there is also this."),
        evasions=1,
        hesitates=True,
    ),
}
