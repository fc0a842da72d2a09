"""Checks that a run holds the episodes that its settings call for, once each, and that its figures follow."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

from gym_agents.agents.naming import script_of
from gym_agents.benchmarks.folders import Folder
from gym_agents.benchmarks.metrics import summarise_run
from gym_agents.benchmarks.rescoring.claims import Mismatch, as_stored, lacks_figures, mismatches
from gym_agents.benchmarks.rescoring.replay import Terms
from gym_agents.core.episode import Episode
from gym_agents.core.files import read_versioned
from gym_agents.core.version import VERSION
from gym_agents.experience.reflection import is_reflection
from gym_agents.rollout.job import is_side_job, step_of
from gym_agents.rollout.players import first_attempts
from gym_agents.rollout.run_folder import RUN_FORMAT

Finding = tuple[str, Mismatch]
"""An episode's id or a file's name, and what is wrong with it."""

UNFINISHED = Mismatch("the file", "nothing", "a finished run has one")

_INTERVAL = re.compile(r"(^|\.)(reward_)?interval(\[[01]\])?$")


def summary_of(run: Folder) -> Any:
    return as_stored(asdict(summarise_run(run.path)))


def against_file(folder: Folder, name: str, found: dict[str, Any]) -> Iterator[Finding]:
    """Compare those parts of a JSON file that `found` has. Only intervals may depend on the version."""
    if not (folder.path / name).exists():
        yield name, UNFINISHED
        return
    stored = read_versioned(folder.path / name, RUN_FORMAT)
    claimed = {key: value for key, value in stored.items() if key in found}
    is_earlier = folder.version != VERSION or lacks_figures(claimed, found)
    for each in mismatches("", claimed, found, may_lack=True):
        yield name, replace(each, is_outdated=is_earlier and bool(_INTERVAL.search(each.field)))


class BenchmarkLedger:
    def __init__(self, run: Folder) -> None:
        self._run, self._settings = run, run.settings
        self._seen: set[str] = set()

    def admit(self, episode: Episode) -> Iterator[Mismatch]:
        """Check an episode's place in the run. This comes before its task is set."""
        settings, task = self._settings, episode.task
        for name in ("env", "options", "split"):
            yield from mismatches(f"task.{name}", getattr(task, name), settings[name])
        scripts = {seat: script_of(name) for seat, name in self._players(episode).items()}
        if episode.seats:
            yield from mismatches("task.casting", task.casting, {s: n for s, n in scripts.items() if n})
        yield from mismatches("group", episode.group, f"{task.split}-{task.seed}")
        yield from mismatches("parent", episode.parent, None)
        if task.seed not in range(settings["tasks"]) or episode.attempt not in range(settings["attempts"]):
            yield Mismatch("the episode", "played", "not among the run's tasks and attempts")
        if episode.id in self._seen:
            yield Mismatch("the episode", "twice", "once")

    def enter(self, episode: Episode) -> None:
        self._seen.add(episode.id)

    def terms(self, episode: Episode) -> Terms | None:
        players = self._players(episode)
        scripted = [seat for seat in episode.seats if script_of(players.get(seat, "script")) is not None]
        return Terms(scripted, may_stop_early=False)

    def close(self, *, readable: bool) -> Iterator[Finding]:
        settings = self._settings
        for seed in range(settings["tasks"]):
            for attempt in range(settings["attempts"]):
                if (name := f"{settings['split']}-{seed}#{attempt}") not in self._seen:
                    yield name, Mismatch("the episode", "nothing", "the run's settings call for it")
        if readable:
            yield from against_file(self._run, "summary.json", summary_of(self._run))

    def _players(self, episode: Episode) -> dict[str, str]:
        if "seats" in self._settings:
            return self._run.players
        return dict.fromkeys(episode.leads, self._settings["agent"]["name"])


class TrainingLedger:
    """A resumed run may play a lost episode again, so only scored ones count as doubles."""

    def __init__(self, run: Folder) -> None:
        self._run = run
        self._metrics = run.metrics()
        stages = run.settings["stages"]
        self._retold = {row["step"] for row in self._metrics if stages[row["stage"]].get("run")}
        self._openings: dict[str, list[int]] = {}
        self._counts: Counter[int] = Counter()
        self._firsts: dict[int, list[tuple[bool, float]]] = defaultdict(list)

    def admit(self, episode: Episode) -> Iterator[Mismatch]:
        if not episode.scored:
            return
        if episode.id in self._openings:
            yield Mismatch("the episode", "twice", "once")
        if episode.parent and episode.parent not in self._openings:
            yield Mismatch("parent", repr(episode.parent), "no such episode before it")
        elif episode.parent and (branch := episode.branch_turn):
            shared = slice(branch + 1)
            if self._openings[episode.parent][shared] != _openings(episode)[shared]:
                yield Mismatch(
                    "branch_turn", f"{branch} turns of {episode.parent!r}", "they are not the same"
                )

    def enter(self, episode: Episode) -> None:
        if not episode.scored:
            return
        self._openings[episode.id] = _openings(episode)
        # Reflections, and what a coach plays for itself, are logged but enter no step's figures.
        if is_reflection(episode) or is_side_job(episode.group):
            return
        self._counts[step_of(episode.group)] += 1
        for first in first_attempts([episode]):
            self._firsts[step_of(first.group)].append((first.success, first.reward))

    def terms(self, episode: Episode) -> Terms | None:
        """What imitation takes from another run is rewritten in the model's form, and is not played."""
        if step_of(episode.group) in self._retold:
            return None
        scripted = [
            name
            for name, seat in episode.seats.items()
            if (script_of(seat.player) is not None if seat.player else seat.supporting)
        ]
        return Terms(scripted, may_stop_early=episode.changed_seat is not None)

    def close(self, *, readable: bool) -> Iterator[Finding]:
        steps = sum(stage["steps"] for stage in self._run.settings["stages"].values())
        recorded = [row["step"] for row in self._metrics]
        yield from (("metrics.jsonl", each) for each in mismatches("steps", recorded, [*range(1, steps + 1)]))
        for row in self._metrics:
            firsts, found = self._firsts[row["step"]], {"episodes": self._counts[row["step"]]}
            means: list[Any] = [fmean(column) for column in zip(*firsts, strict=True)] or [None, None]
            figures = found | dict(zip(("success_rate", "mean_reward"), means, strict=True))
            claimed = {name: row[name] for name in figures if name in row}
            for each in mismatches(f"step {row['step']}", claimed, figures, may_lack=True):
                yield "metrics.jsonl", each
        last = self._metrics[-1] if self._metrics else None
        yield from against_file(self._run, "summary.json", {"steps": steps, "last": last})


def _openings(episode: Episode) -> list[int]:
    """Hash the first 0, 1, 2, ... turns, which is all that a fork is compared with."""
    hashes = [hash((episode.task.env, episode.task.seed))]
    for turn in episode.turns:
        hashes.append(hash((hashes[-1], turn.seat, turn.reply)))
    return hashes
