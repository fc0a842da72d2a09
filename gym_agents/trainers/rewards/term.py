"""What a reward term is given, and what it gives."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from gym_agents.core.episode import Episode, Seat, Turn
from gym_agents.core.schema import Strict
from gym_agents.models.protocol import Message, Model


@dataclass(frozen=True, slots=True, eq=False)
class Attempt:
    """One learning seat's part in one episode, with the environment's own rewards."""

    episode: Episode
    seat: str
    turns: list[Turn]
    """The seat's own, asides included."""

    @property
    def result(self) -> Seat:
        return self.episode.seats[self.seat]

    @property
    def moves(self) -> list[int]:
        """The places in `turns` of those that are not asides."""
        return [index for index, turn in enumerate(self.turns) if turn.action is not None]


@dataclass(frozen=True, slots=True)
class Failure:
    """A term could not say what a seat earned. The episode is then an error, and has no score."""

    cause: str


Amount = float | list[float]
"""A number for each of a seat's turns, asides included, or one number, which falls on its last move."""
Pay = Amount | Failure
Continuation = tuple[Sequence[int], Sequence[int]]
"""The ids of a context, and those of a reply to it."""


class Reader(Protocol):
    """A model in the trainer's process, whose probabilities can be read. All are at temperature 1."""

    @property
    def model(self) -> Model: ...
    @property
    def context_length(self) -> int: ...

    def prompt_ids(
        self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]]
    ) -> Sequence[int]: ...

    def spelt(self, messages: Sequence[Message], reply: str) -> Continuation:
        """Give the ids of a conversation, and of this reply to it with its end."""

    def logprobs(self, continuations: Sequence[Continuation]) -> list[list[float]]:
        """Give the log-probability of each token of each reply."""

    def doubts(self, continuations: Sequence[Continuation]) -> list[list[list[float]]]:
        """Give, before each token of each reply, entropy / log(vocabulary) and the two best chances."""


class Models(Protocol):
    """The models that a term may use. Each is loaded once, when it is first asked for."""

    def policy(self, player: str) -> Reader: ...

    def named(self, name: str, base_url: str | None, hosting: Mapping[str, Any]) -> Model: ...

    def reader(self, name: str) -> Reader: ...


@dataclass(frozen=True, slots=True)
class Occasion:
    """One term's part in one step."""

    models: Models
    notes: Path
    """A file of the term's own, for this step."""
    seed: int = 0
    concurrency: int = 1
    system: str = ""
    """What the recipe adds to the environment's instructions."""
    memory: dict[str, float] = field(default_factory=dict)
    """What the term left here in the stage's earlier steps. It is saved with the run."""
    figures: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class Term(Strict):
    """A term's settings, and its formula."""

    @abstractmethod
    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        """Say what each of a step's attempts earns. No term sees another's pay."""

    @property
    def functions(self) -> list[str]:
        """The user's functions that it calls."""
        return []


def attempts_of(episodes: Iterable[Episode]) -> list[Attempt]:
    return [
        Attempt(episode, seat, [turn for turn in episode.turns if turn.seat == seat])
        for episode in episodes
        for seat in episode.leads
    ]


def laid_out(attempt: Attempt, values: Mapping[int, float]) -> list[float]:
    """Give a number for each of a seat's turns, from those of some."""
    return [values.get(index, 0.0) for index in range(len(attempt.turns))]


def total_of(amount: Amount) -> float:
    return sum(amount) if isinstance(amount, list) else amount


def scaled(pay: Pay, factor: float) -> Pay:
    if isinstance(pay, Failure):
        return pay
    return [factor * each for each in pay] if isinstance(pay, list) else factor * pay


def first_totals(attempts: Sequence[Attempt], pays: Sequence[Pay]) -> list[float]:
    """Give the totals that speak for the policy. Forks do only where a plan has kept no first attempt."""
    totals = [
        (each.episode.parent, total_of(pay))
        for each, pay in zip(attempts, pays, strict=True)
        if not isinstance(pay, Failure) and not each.episode.changed_seat
    ]
    return [total for parent, total in totals if not parent] or [total for _, total in totals]
