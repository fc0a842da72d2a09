"""Lines up two runs task by task, and says what stands in the way of comparing them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError
from gym_agents.core.files import differences
from gym_agents.core.hashing import digest
from gym_agents.rollout.players import learns
from gym_agents.rollout.run_folder import MANIFEST, read_episodes, read_settings


@dataclass(slots=True)
class TaskResult:
    id: str
    opening: str
    """A hash of how the task began. It is empty if no episode had a move."""
    attempts: int = 0
    solved: int = 0
    total: float = 0.0

    @property
    def success(self) -> float:
        return self.solved / self.attempts

    @property
    def reward(self) -> float:
        return self.total / self.attempts


def benchmark_settings(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a folder that `eval` wrote: it has no {MANIFEST}.")
    settings = read_settings(folder / MANIFEST)
    if not {"env", "split", "tasks", "attempts"} <= settings.keys():
        raise InputError(f"{folder} is not a benchmark. Of a training run, compare the `evaluations`.")
    return settings


class RunResults:
    """A benchmark's results by task seed, for the seats that set it apart from its `rival`.

    An opponent that both runs share is left out: in a mean over seats, its loss would cancel their gain.
    """

    def __init__(self, folder: Path, rival: Path) -> None:
        self.folder = folder
        self.settings, self._rival = benchmark_settings(folder), benchmark_settings(rival)
        self.notes: dict[str, None] = {}
        """What is to be said of its seats, once each."""
        self.tasks: dict[int, TaskResult] = {}
        self.errors = self.scored = 0
        self.least, self.most = 0.0, 1.0
        self.is_judged = False
        for episode in read_episodes(folder):
            if episode.scored:
                self._add(episode)
            else:
                self.errors += 1

    def _add(self, episode: Episode) -> None:
        task = self.tasks.setdefault(episode.task.seed, TaskResult(episode.task_id, ""))
        seats = [episode.seats[name] for name in self._measured(episode)]
        reward = sum(seat.reward for seat in seats) / len(seats)
        first = next((turn for turn in episode.turns if turn.action is not None), None)
        if first and not task.opening:
            task.opening = digest([first.observation, episode.seats[first.seat].instructions])
        task.attempts += 1
        task.solved += all(seat.success for seat in seats)
        task.total += reward
        self.scored += 1
        self.is_judged |= any(seat.judged for seat in seats)
        self.least, self.most = min(self.least, reward), max(self.most, reward)

    def _measured(self, episode: Episode) -> list[str]:
        """Give the leads whose players differ; failing those, the ones that learn; failing those, all."""
        leads = episode.leads
        players = {
            name: [_player(each, name, name in leads) for each in (self.settings, self._rival)]
            for name in episode.seats
        }
        changed = [name for name, (own, other) in players.items() if own != other]
        learners = [name for name in leads if learns(players[name][0].get("name", ""))]
        measured = [name for name in changed if name in leads] or learners or list(leads)
        if len(measured) < len(leads):
            self.notes[f"The figures are those of {', '.join(measured)}, and not of every seat."] = None
        if others := [name for name in changed if name not in leads]:
            self.notes[f"The runs have different players in a supporting seat: {', '.join(others)}."] = None
        if changed and any(players[name] != players[measured[0]] for name in measured):
            self.notes[f"Several agents differ at once, in {', '.join(measured)}."] = None
        return measured

    def gaps(self) -> list[str]:
        """Tell of episodes that have no score."""
        unplayed = self.settings["tasks"] * self.settings["attempts"] - self.scored - self.errors
        gaps = []
        if self.errors:
            gaps.append(f"{self.folder} lost {self.errors} episodes to errors.")
        if unplayed > 0:
            gaps.append(f"{self.folder} has {unplayed} episodes still to play.")
        return gaps


def pair(first: RunResults, second: RunResults, shared_tasks: bool) -> tuple[list[int], list[str]]:
    """Give the seeds of the tasks that both runs scored, and warnings."""
    hashes = first.settings.get("task_hash"), second.settings.get("task_hash")
    is_proved = hashes[0] is not None and hashes[0] == hashes[1]
    changed = [] if is_proved else _differing(first, second, "env", "split", "tasks", "task_files")
    changed = _differing(first, second, "task_hash") + changed if all(hashes) else changed
    if changed and not shared_tasks:
        raise InputError(
            f"{first.folder} and {second.folder} did not play the same tasks: {'; '.join(changed)}. "
            "With --shared-tasks, only the tasks that began alike in both are compared."
        )
    warnings = []
    if changed:
        warnings.append("The task sets differ, so only tasks that began alike are compared.")
    elif not is_proved:
        warnings.append("A run has no task hash, so only tasks that began alike are compared.")
    both = sorted(first.tasks.keys() & second.tasks.keys())
    seeds = [
        seed for seed in both if is_proved or "" != first.tasks[seed].opening == second.tasks[seed].opening
    ]
    warnings += first.gaps() + second.gaps()
    if left_out := max(first.settings["tasks"], second.settings["tasks"]) - len(seeds):
        warnings.append(f"{left_out} tasks are left out, which may favour either side.")
    warnings += list(first.notes | second.notes)
    others = _differing(first, second, "attempts")
    if is_proved:
        others += _differing(first, second, "task_files")
    others += differences(_rules(first), _rules(second), "options")
    others += differences(_experience(first), _experience(second), "experience")
    return seeds, warnings + [f"The settings differ: {each}." for each in others]


def have_success(first: RunResults, second: RunResults) -> bool:
    """Some environments speak only of a success, so one run's silence is failure if the rule is the same."""
    if _rules(first).get("success_at") == _rules(second).get("success_at"):
        return first.is_judged or second.is_judged
    return first.is_judged and second.is_judged


def _player(settings: Mapping[str, Any], seat: str, is_lead: bool) -> Mapping[str, Any]:
    """A seat that was given no agent follows its script."""
    own = settings.get("seats", {}).get(seat) or (is_lead and settings.get("agent"))
    return own or {"name": "script"}


def _experience(run: RunResults) -> Mapping[str, Any]:
    return run.settings.get("experience") or {}


def _differing(first: RunResults, second: RunResults, *names: str) -> list[str]:
    before, after = ({name: run.settings.get(name) for name in names} for run in (first, second))
    return differences(before, after)


def _rules(run: RunResults) -> Mapping[str, Any]:
    """Give the options, with only the last name of a path: what files hold is compared, not their place."""
    options = run.settings.get("options") or {}
    return {key: Path(value).name if isinstance(value, str) else value for key, value in options.items()}
