"""What the two processes tell each other, as one JSON object a line."""

from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True, slots=True)
class Setup:
    """Which game to play."""

    package: str
    game: str
    options: dict[str, Any]
    network: bool
    players: int | None = None
    """`None` asks for the fewest that the game takes."""


@dataclass(frozen=True, slots=True)
class Report:
    """How a game stands. Lists have an entry for each player."""

    views: list[str]
    rewards: list[float]
    mover: int = 0
    winners: list[int] = field(default_factory=list)
    done: bool = False
    out_of_turns: bool = False
    complaint: str = ""
    """Why the last action was refused."""
    max_turns: int | None = None
    """The game's own limit, if refused actions count against it."""


class Table(Protocol):
    """One episode in the child process. It can be deep-copied."""

    def report(self) -> Report: ...

    def play(self, action: str) -> Report: ...


class Refused(BaseException):
    """Stops a game in the middle of an action, to be undone. A game's `except Exception` lets it by."""
