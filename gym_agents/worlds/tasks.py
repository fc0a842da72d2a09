"""A task of a world: what a line of `tasks.jsonl` holds."""

from typing import Literal

import pydantic

from gym_agents.core.actions import ToolCall
from gym_agents.core.schema import Strict
from gym_agents.worlds.answers import is_answer
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Script
from gym_agents.worlds.spec import Name, Value, ValueType


class Call(Strict):
    name: Name
    arguments: dict[str, pydantic.JsonValue] = pydantic.Field(default_factory=dict)

    def as_tool_call(self) -> ToolCall:
        return ToolCall(self.name, dict(self.arguments))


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
        return is_answer(given, self.value, self.type)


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
