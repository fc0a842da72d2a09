"""A task as a generator proposes it: a plan that knows no ids, and the changes that it should make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import Value
from gym_agents.worlds.tasks import Answer


@dataclass(frozen=True, slots=True)
class Pick:
    """A value read from an earlier step's result: this column of the one row that fits the clues."""

    step: int
    column: str
    clues: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Step:
    """A call. An argument that is not a `Pick` must be stated in the request."""

    tool: str
    arguments: Mapping[str, Value | Pick] = field(default_factory=dict)


FINISH = Step("finish")


@dataclass(frozen=True, slots=True)
class Proposal:
    """`changes` and `answer` are worked out from the rows, apart from the tools, so each checks the other."""

    type: str
    request: str
    subject: object
    """What the task is about. Its content decides the split, so the splits share no such rows."""
    plan: Sequence[Step]
    changes: Sequence[Change] = ()
    answer: Answer | None = None


def updated(table: str, key: Mapping[str, Value], /, **values: Value) -> Change:
    return Change(kind="update", table=table, key=dict(key), values=values)


def inserted(table: str, id_column: str, /, **values: Value) -> Change:
    """A new row. Its id only has to differ from those of other rows, since grading ignores it."""
    return Change(kind="insert", table=table, key={id_column: -1}, values=values)
