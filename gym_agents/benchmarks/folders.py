"""Finds the runs in whatever folder a command wrote, and reads their episodes as they are stored."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from gym_agents.benchmarks.suites.folder import is_suite_run, runs_in
from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError
from gym_agents.core.files import read_versioned
from gym_agents.rollout.run_folder import EPISODES, MANIFEST, METRICS, RUN_FORMAT, read_settings

OUTCOMES = ("solved", "failed", "unjudged", "error")
QUICKSTART_RUNS = {"base": "Base", "imitation": "After imitation", "trained": "After GRPO"}

EVALUATIONS = "evaluations"
"""In a training run, the folder of its held-out benchmarks."""

Kind = Literal["eval", "train", "suite", "tournament", "quickstart", "practice"]


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path
    kind: Kind
    settings: dict[str, Any]

    @classmethod
    def at(cls, location: str | os.PathLike[str]) -> Self:
        """A file of a run, such as its `episodes.jsonl`, stands for its folder."""
        path = Path(location).expanduser()
        path = path.parent if path.is_file() else path
        if is_suite_run(path):
            return cls(path, "suite", read_settings(path / "suite.json"))
        for kind in ("tournament", "quickstart"):
            if (path / f"{kind}.json").is_file():
                return cls(path, kind, read_settings(path / f"{kind}.json"))
        if not (path / MANIFEST).exists() and (inside := sorted(path.glob(f"*/{MANIFEST}"))):
            raise InputError(f"{path} is not a run. Name one of those in it, such as {inside[0].parent}.")
        settings = read_settings(path / MANIFEST)
        if settings.get("kind") in ("train", "practice"):
            return cls(path, settings["kind"], settings)
        return cls(path, "eval", settings)

    @property
    def version(self) -> object:
        """That of the package which began the folder."""
        manifest = MANIFEST if self.kind in ("eval", "train", "practice") else f"{self.kind}.json"
        return read_versioned(self.path / manifest, RUN_FORMAT).get("versions", {}).get("gym-agents")

    @property
    def is_finished(self) -> bool:
        return (self.path / "summary.json").exists()

    @property
    def players(self) -> dict[str, str]:
        """By seat, in a benchmark where one agent did not take them all."""
        return {seat: each["name"] for seat, each in self.settings.get("seats", {}).items()}

    def runs(self) -> dict[str, "Folder"]:
        """Give every run that has begun, by its path from here. This folder's own is `.`."""
        if self.kind == "suite":
            paths = list(runs_in(self.path).values())
        elif self.kind == "tournament":
            paths = sorted(self.path.glob("runs/*"))
        elif self.kind == "quickstart":
            paths = [self.path / f"eval-{name}" for name in QUICKSTART_RUNS] + [self.path / "train"]
        else:
            paths = [self.path, *sorted(self.path.glob(f"{EVALUATIONS}/step-*"))]
        begun = (path for path in paths if (path / MANIFEST).is_file())
        return {path.relative_to(self.path).as_posix(): Folder.at(path) for path in begun}

    def metrics(self) -> list[dict[str, Any]]:
        """Give the figures of each training step so far."""
        rows, path = [], self.path / METRICS
        for number, line in stored_lines(path):
            try:
                rows.append(json.loads(line))
                int(rows[-1]["step"])
            except (ValueError, LookupError, TypeError):
                raise InputError(f"{path}, line {number}: these are not the figures of a step.") from None
        return rows

    def lines(self) -> Iterator[tuple[int, bytes]]:
        return stored_lines(self.path / EPISODES)


def stored_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Give the numbered lines of a log without parsing them, but for a last one that may be torn."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.isspace() and (line.endswith(b"\n") or _is_json(line)):
                yield number, line


def outcome_of(episode: Episode) -> str:
    if not episode.scored:
        return "error"
    is_judged = any(seat.judged for seat in episode.leads.values())
    return "solved" if episode.success else "failed" if is_judged else "unjudged"


def require_free(path: Path, folder: Folder) -> None:
    """Refuse to write over anything that a run is made of."""
    names = (MANIFEST, EPISODES, "summary.json", METRICS, "standings.json", f"{folder.kind}.json")
    homes = {folder.path.resolve(), *(run.path.resolve() for run in folder.runs().values())}
    target = path.resolve()
    if target.name in names and (target.parent in homes or (target.parent / MANIFEST).exists()):
        raise InputError(f"{path} is part of the run. Choose another file.")
    if path.is_dir():
        raise InputError(f"{path} cannot be written: it is a folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
