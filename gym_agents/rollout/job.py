"""An episode that is yet to be played."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gym_agents.core.episode import Episode, Task

Notes = Callable[[str, str], Sequence[str]]
"""From a seat and its first observation to what it is told beside its instructions."""

_SIDE_JOB = re.compile(r"step-[0-9]+/[0-9]+/(?!(?:[0-9]+|try-[0-9]+|trial)(?:/|$)).")


@dataclass(frozen=True, slots=True)
class Change:
    """What one seat does otherwise at a branch. Seats that moved along with it repeat their moves."""

    seat: str
    reply: str | None = None
    """By default, the seat's agent is asked again."""
    muted: bool = False
    """The seat does nothing, from the branch to the end."""


@dataclass(frozen=True, slots=True)
class Job:
    """An episode to play. With a `parent`, it replays that one's first `branch_turn` turns and goes on."""

    task: Task
    group: str
    attempt: int = 0
    seed: int = 0
    """Mixed into the agents' seeds."""
    parent: Episode | None = None
    branch_turn: int = 0
    change: Change | None = None
    """Makes the branch a counterfactual of the parent."""
    players: Mapping[str, str] = field(default_factory=dict)
    """For each seat, its agent's key in the mapping of agents. By default that is the seat's own name."""
    max_steps: int = 10_000
    """The default ends an episode of an outside environment that has no limit of its own."""
    notes: Notes | None = None

    @property
    def id(self) -> str:
        return f"{self.group}#{self.attempt}"


Play = Callable[[list[Job]], list[Episode]]


def step_of(group: str) -> int:
    """Read a step's number back from the name of one of its groups."""
    return int(group.removeprefix("step-").partition("/")[0])


def is_side_job(group: str) -> bool:
    """Say whether a training run's group is a coach's own, such as `step-1/0/hint`, and so is not trained on.

    The names that plans give, which are a number, `try-N` and `trial`, are not.
    """
    return bool(_SIDE_JOB.match(group))


def with_notes(job: Job, more: Notes) -> Job:
    earlier = job.notes or (lambda seat, observation: ())
    return replace(job, notes=lambda *asked: [*earlier(*asked), *more(*asked)])
