"""A task's request as a customer tells it in a conversation: an opening, and facts held back until asked."""

import pydantic

from gym_agents.core.schema import Strict


class Fact(Strict):
    text: str
    """What the customer says, as whole sentences in the first person."""
    cues: tuple[str, ...] = pydantic.Field(min_length=1)
    """Words of a question that asks for it. The first completes "Could you tell me ...?"."""
    at_first: str | None = None
    """What a customer who later changes their mind says instead."""


class Script(Strict):
    """The opening and the facts' texts together say all that the request does."""

    opening: str
    facts: tuple[Fact, ...] = ()

    @property
    def whole(self) -> str:
        return " ".join([self.opening, *(fact.text for fact in self.facts)])
