"""A task as a generator proposes it: a request, a plan, and the changes that the plan should make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gym_agents.synthesis.plans import Step
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Script
from gym_agents.worlds.spec import Value
from gym_agents.worlds.tasks import Answer, Canary


class Rejection(Exception):
    """Why a proposal is not a sound task. `reason` is one of a few, so that they can be counted."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason} ({detail})" if detail else reason)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Proposal:
    """`changes`, `answer` and `refusal` are worked out apart from the tools, so each checks the other."""

    type: str
    request: str
    subject: object
    """What the task is about. Unless `split` is given this decides it, so splits share no such rows."""
    plan: Sequence[Step]
    """A plan that does not end itself ends with a bare `finish`."""
    changes: Sequence[Change] = ()
    answer: Answer | None = None
    refusal: str | None = None
    setup: Sequence[Change] = ()
    canary: Canary | None = None
    script: Script | None = None
    in_order: bool = False
    """The request fixes the order of the steps, so another order need not give the same rows."""
    split: Literal["train", "test"] | None = None


def updated(table: str, key: Mapping[str, Value], /, **values: Value) -> Change:
    return Change(kind="update", table=table, key=dict(key), values=values)


def inserted(table: str, id_column: str, new_id: int = -1, /, **values: Value) -> Change:
    """A new row. Grading ignores its id, which only has to differ from those of the table's other rows."""
    return Change(kind="insert", table=table, key={id_column: new_id}, values=values)


def deleted(table: str, key: Mapping[str, Value]) -> Change:
    return Change(kind="delete", table=table, key=dict(key))
