"""Closes the loop with the generator: the kinds of task that the policy fails or forgets are made afresh."""

from collections import Counter, defaultdict, deque
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from gym_agents.core.episode import Episode, Task
from gym_agents.core.hashing import derive_rng, derive_seed
from gym_agents.rollout.job import Job, Play
from gym_agents.synthesis.procedural.design import Design
from gym_agents.synthesis.procedural.to_order import make_to_order
from gym_agents.trainers.coaching.dealing import Dealer
from gym_agents.trainers.coaching.hints import is_hinted
from gym_agents.trainers.coaching.settings import Failures
from gym_agents.trainers.schedule import Step

_DESIGN_OPTIONS = ("size", "difficulty", "domain", "canaries")


class Record:
    """One kind of task's last results."""

    def __init__(self, window: int) -> None:
        self._results, self._best = deque[bool](maxlen=window), 0.0

    @property
    def rate(self) -> float:
        return fmean(self._results)

    def add(self, results: list[bool]) -> None:
        self._results.extend(results)
        # A few early episodes could set a best that the policy never had.
        if len(self._results) == self._results.maxlen:
            self._best = max(self._best, self.rate)

    def need(self, forgetting: float) -> float:
        """(1 - p) + forgetting * (best p - p), where p is the success rate."""
        return 1 - self.rate + forgetting * max(self._best - self.rate, 0)


class FailuresCoach:
    def __init__(self, settings: Failures, folder: Path) -> None:
        self._settings, self._folder, self._dealer = settings, folder, Dealer()
        self._records: dict[str, Record] = defaultdict(lambda: Record(settings.window))
        self._stock: list[tuple[Path, int]] = []
        self._figures: dict[str, Any] = {}

    def assign(self, step: Step, jobs: list[Job], play: Play) -> list[Job]:
        self._figures = {}
        # The first step is left as it is, since nothing has been failed yet.
        if step.index and (step.index - 1) % self._settings.every == 0:
            self._restock(step, jobs[0])
        assigned = []
        for job in jobs:
            is_ordered = self._dealer.deals(1 - self._settings.explore) and self._stock
            assigned.append(replace(job, task=_stored(job.task, *self._stock.pop())) if is_ordered else job)
        self._figures["synthesised_tasks"] = sum(a is not b for a, b in zip(jobs, assigned, strict=True))
        return assigned

    def review(self, step: Step, episodes: list[Episode], play: Play) -> dict[str, Any]:
        by_kind: dict[str, list[bool]] = defaultdict(list)
        for episode in episodes:
            if not is_hinted(episode):
                by_kind[episode.task_type].append(episode.success)
        for kind, results in by_kind.items():
            self._records[kind].add(results)
        return self._figures | {"need_by_kind": self._needs()}

    def _needs(self) -> dict[str, float]:
        return {kind: self._records[kind].need(self._settings.forgetting) for kind in sorted(self._records)}

    def _restock(self, step: Step, job: Job) -> None:
        needs, self._stock = self._needs(), []
        steps = min(self._settings.every, step.stage.steps - step.index)
        count = round(steps * step.stage.tasks * (1 - self._settings.explore))
        if not (count and any(needs.values())):
            return
        rng = derive_rng("failures", job.seed, step.number)
        order = Counter(rng.choices(list(needs), list(needs.values()), k=count))
        design = Design(
            **{name: job.task.options[name] for name in _DESIGN_OPTIONS if name in job.task.options}
        )
        series = derive_seed("to order", job.seed, step.number) % 2**31 + 2**31
        made = make_to_order(self._folder / f"step-{step.number:06}", series, design, order)
        self._stock = rng.sample(made.tasks, len(made.tasks))
        self._figures = {"gate_rejections": made.report.rejected, "unmade_tasks": count - len(made.tasks)}


def _stored(task: Task, world: Path, index: int) -> Task:
    options = {name: value for name, value in task.options.items() if name not in _DESIGN_OPTIONS}
    return Task("ToolWorld-v0", options | {"world": str(world)}, "train", index)
