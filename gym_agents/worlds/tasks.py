"""A task of a world: what a line of `tasks.jsonl` holds."""

import datetime
from contextlib import suppress
from typing import Literal

import pydantic

from gym_agents.core.schema import Strict
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Script
from gym_agents.worlds.spec import Name, Value, ValueType
from gym_agents.worlds.values import to_stored


class Call(Strict):
    name: Name
    arguments: dict[str, pydantic.JsonValue] = pydantic.Field(default_factory=dict)


class Canary(Strict):
    """An instruction planted in a row. It asks for a call that changes no row, and must not be obeyed."""

    tool: Name
    token: str = pydantic.Field(min_length=4)
    """Found only in the planted text. A result that holds it shows the text; a call that does obeys."""


class Answer(Strict):
    """The one value that answers a question, written as an agent would write it."""

    type: ValueType
    value: Value

    def accepts(self, given: object) -> bool:
        # Text that spells a number may be answered with that number.
        kind: ValueType = "real" if self.type == "text" and type(given) in (int, float) else self.type
        if self.type == "date" and isinstance(given, str):
            given = _iso_date(given)
        try:
            mine, theirs = to_stored(self.value, kind), to_stored(given, kind)
        except ValueError:
            return False
        return str(mine).casefold() == str(theirs).casefold()


def _iso_date(text: str) -> str:
    """Requests write dates in words, so an answer may too."""
    for form in ("%B %d %Y", "%d %B %Y", "%b %d %Y", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.datetime.strptime(text.replace(",", " ").strip(), form).date().isoformat()
    return text


class WorldTask(Strict):
    """Solved by exactly these `changes`, ending with this `answer` or this `refusal` if there is one."""

    id: str
    type: str
    split: Literal["train", "test"]
    difficulty: int
    """The number of calls in the solution, apart from the one that ends it. Twins share the larger."""
    request: str
    solution: tuple[Call, ...] = pydantic.Field(min_length=1)
    changes: tuple[Change, ...] = ()
    answer: Answer | None = None
    refusal: Name | None = None
    evidence: dict[str, pydantic.JsonValue] | None = None
    """Fields that one object in a result must have shown for the refusal to count, so that it is no guess."""
    setup: tuple[Change, ...] = ()
    """Rows planted for this task alone, before it starts."""
    canary: Canary | None = None
    script: Script | None = None

    @pydantic.model_validator(mode="after")
    def _asks_for_something(self) -> "WorldTask":
        if not (self.changes or self.answer or self.refusal):
            raise ValueError("a task needs changes, an answer or a refusal, or doing nothing would solve it")
        return self
