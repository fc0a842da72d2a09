"""What `train` asks of a trainer."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from gym_agents.trainers.demonstrations import StoredRun
from gym_agents.trainers.schedule import Schedule


@dataclass(frozen=True, slots=True)
class Assignment:
    """A checked recipe, and where its run goes."""

    schedule: Schedule
    folder: Path
    settings: Mapping[str, Any]
    """What `run.json` records, and a resumed run must repeat."""
    stored: Mapping[str, StoredRun]
    """By the stage that imitates it."""


class Trainer(Protocol):
    """Built from an `Assignment`. Building one refuses what cannot work, and fetches no weights."""

    def dry_run(self) -> list[Path]:
        """Write and check what the library would be given, and name those files."""

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        """Train from the last checkpoint to the end, and return every step's metrics."""
