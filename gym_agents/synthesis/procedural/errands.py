"""An errand is one thing that a caller wants done or told. A request is made of one or more."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gym_agents.synthesis.plans import Condition, Found, Pick, Step, refuse_if
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Fact
from gym_agents.worlds.spec import Guard
from gym_agents.worlds.tasks import Answer


@dataclass(frozen=True, slots=True)
class Caller:
    """Who makes a request, and how they say so. A colleague of the agent has no row."""

    introduction: str
    row: Row = field(default_factory=dict)
    id: Pick | int = 0
    identity: Fact | None = None


@dataclass(frozen=True, slots=True)
class Named:
    """A row as a request refers to it."""

    row: Row
    found: Found
    id: Pick | int
    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True, slots=True)
class Check:
    """How the agent keeps a rule, and the one change that would make the rule forbid the errand."""

    step: Step
    forbidding: Change | None


@dataclass(frozen=True, slots=True)
class BusinessRule:
    """A rule that a world lacks, has its tools enforce, or leaves to the agent."""

    reason: str
    message: str
    keeper: str | None

    def guard(self, require: str) -> Guard | None:
        if self.keeper is None:
            return None
        return Guard(
            require=require, message=self.message, enforced=self.keeper == "tool", reason=self.reason
        )

    def check(self, is_broken: Condition, forbidding: Change) -> Check | None:
        return Check(refuse_if(is_broken, self.reason), forbidding) if self.keeper == "agent" else None


@dataclass(frozen=True, slots=True)
class Errand:
    wording: str
    """Its entry in the pattern's wording file."""
    slots: Mapping[str, object]
    steps: Sequence[Step]
    changes: Sequence[Change] = ()
    answer: Answer | None = None
    check: Check | None = None
    at_first: Mapping[str, object] = field(default_factory=dict)
    """The slots as a customer who later changes their mind first fills them."""

    @property
    def rows(self) -> set[int]:
        """The rows that it names. If there are none, it may concern any of its pattern's."""
        return {id(slot.row) for slot in self.slots.values() if isinstance(slot, Named)}


@dataclass(frozen=True, slots=True)
class Premise:
    """Something about the rows that a request can make its errands depend on."""

    words: str
    condition: Condition
    holds: bool


@dataclass(frozen=True, slots=True)
class Choice:
    """Two errands of one step about the same row, which fills `slot`, and a premise that picks one.

    Both are drawn with the same random numbers, so they must begin by naming the row in the same way.
    """

    premise: Callable[[Named], Premise]
    then: Callable[[Caller], Errand]
    otherwise: Callable[[Caller], Errand]
    slot: str = "it"
