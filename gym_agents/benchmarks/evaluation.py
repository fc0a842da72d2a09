"""Benchmarks an agent on an environment, into a run folder."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from gym_agents.benchmarks.lineup import Lineup, Naming, Player
from gym_agents.benchmarks.metrics import Summary, summarise_run
from gym_agents.benchmarks.report import Result, write_report
from gym_agents.benchmarks.task_set import task_hash
from gym_agents.core.episode import Episode, Task
from gym_agents.core.errors import GymAgentsError, require_count
from gym_agents.core.executor import executing
from gym_agents.core.files import write_json
from gym_agents.core.outputs import begun_with
from gym_agents.core.progress import Progress
from gym_agents.core.schema import validate
from gym_agents.experience.benchmarking import Experience
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.job import Job
from gym_agents.rollout.run_folder import MANIFEST, RUN_FORMAT, leftovers_of, open_run, read_settings
from gym_agents.rollout.runner import run_episodes
from gym_agents.rollout.survey import Survey, survey

DEFAULT_GENERATED_TASKS = 100
DEFAULT_CONCURRENCY = 64


def evaluate(
    env: str,
    agent: Player | Mapping[str, Player],
    out: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    tasks: int | None = None,
    attempts: int = 1,
    concurrency: int | None = None,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int | None = None,
    base_url: str | Mapping[str, str] | None = None,
    agent_options: Mapping[str, Any] | None = None,
    experience: Mapping[str, Any] | None = None,
    device: str = "auto",
    executor: str = "local",
    progress: bool = False,
) -> Summary:
    """Play the first `tasks` tasks of the test split, or of the one named in `options`.

    By default that is all of a finite set, or 100 generated tasks. The same call with the same `out` resumes.
    In a game, one agent takes every seat but the supporting ones. `agent` and `base_url` may also be mappings
    by seat, in which `"*"` stands for the seats that are not named. With `executor="ray"`, the
    environments run on an existing Ray cluster. `concurrency` is 64 unless the environment asks for less.
    `experience` gives the agent lessons or trials; see docs/experience.md.
    """
    benchmark = Benchmark.of(env, options, tasks, attempts, seed, concurrency, experience)
    naming = Naming(Sampling(temperature, max_tokens), attempts, device, agent_options or {})
    lineup = Lineup.of(env, benchmark.found, agent, naming, base_url)
    # A task that cannot be set up loses its own episodes, and must not stop the others.
    with suppress(GymAgentsError):
        benchmark = replace(benchmark, task_hash=benchmark.hash_tasks())
    with executing(executor, benchmark.workers):
        return benchmark.run(lineup, Path(out).expanduser(), progress)


@dataclass(frozen=True, slots=True)
class Benchmark:
    """The episodes to play, whoever plays them."""

    env: str
    options: Mapping[str, Any]
    split: str
    found: Survey
    tasks: int
    attempts: int
    seed: int
    concurrency: int
    experience: Experience | None = None
    task_hash: str | None = None

    @classmethod
    def of(
        cls,
        env: str,
        options: Mapping[str, Any] | None,
        tasks: int | None,
        attempts: int,
        seed: int,
        concurrency: int | None,
        experience: Mapping[str, Any] | None = None,
    ) -> Self:
        require_counts(tasks, attempts, concurrency)
        options = dict(options or {})
        split = options.pop("split", "test")
        found = survey(env, options, split)
        tasks = min(filter(None, (tasks, found.num_tasks)), default=DEFAULT_GENERATED_TASKS)
        concurrency = concurrency or found.default_concurrency or DEFAULT_CONCURRENCY
        asked = validate(Experience, dict(experience), "experience") if experience else None
        return cls(env, options, split, found, tasks, attempts, seed, concurrency, asked)

    @property
    def workers(self) -> int:
        return min(self.concurrency, self.tasks * self.attempts)

    def hash_tasks(self) -> str | None:
        return task_hash(self.env, self.options, self.split, self.tasks)

    @property
    def settings(self) -> dict[str, Any]:
        names = ("env", "options", "split", "tasks", "attempts", "seed")
        settings = {name: getattr(self, name) for name in names} | {"task_files": self.found.fingerprint}
        return settings | ({"experience": self.experience.recorded()} if self.experience else {})

    def has_begun(self, lineup: Lineup, folder: Path) -> bool:
        """Say whether the folder holds this same run, or is free for it. Refuse any other."""
        return begun_with(folder, MANIFEST, RUN_FORMAT, self._recorded(lineup, folder), leftovers_of)

    def run(self, lineup: Lineup, folder: Path, progress: bool, label: str = "episodes") -> Summary:
        """Play what the folder lacks, and write its summary and report."""
        settings = self._recorded(lineup, folder)
        # A new run loads its models first, so that one that fails to load leaves no folder behind.
        if not begun_with(folder, MANIFEST, RUN_FORMAT, settings, leftovers_of):
            agents = lineup.build()
            if self.experience:
                leads = [agents[seat] for seat in self.found.leads]
                self.experience.require_fit(leads, repeatable=self.found.repeatable)
        with open_run(folder, settings) as log:
            done, total = len(log.finished), self.tasks * self.attempts
            if done < total:
                with Progress(label, total, done=done, enabled=progress) as bar:

                    def record(episode: Episode) -> None:
                        log.append(episode)
                        bar.advance()

                    jobs = (job for job in self._jobs(lineup.casting) if job.id not in log.finished)
                    play = partial(self.experience.play, folder) if self.experience else run_episodes
                    play(jobs, lineup.build(), concurrency=self.concurrency, on_episode=record)
            elif progress:
                print(f"{folder} already holds its {total} episodes, so none was played.", file=sys.stderr)
            summary = summarise_run(folder)
            write_json(folder / "summary.json", {"format": RUN_FORMAT, **asdict(summary)})
            title = f"{self.env}, {self.split} split"
            write_report(folder / "report.html", title, settings, [Result(lineup.label, summary, folder)])
        return summary

    def _recorded(self, lineup: Lineup, folder: Path) -> dict[str, Any]:
        """A hash that is lacking, then or now, shows no change. The stored one stands."""
        found = self.task_hash
        if (folder / MANIFEST).exists() and leftovers_of(folder) is None:
            earlier = read_settings(folder / MANIFEST).get("task_hash")
            found = found if found and earlier else earlier
        return {"kind": "eval"} | self.settings | lineup.settings(self.found) | {"task_hash": found}

    def _jobs(self, casting: Mapping[str, str]) -> Iterator[Job]:
        for task_seed in range(self.tasks):
            task = Task(self.env, self.options, self.split, task_seed, casting)
            for attempt in range(self.attempts):
                yield Job(task, f"{self.split}-{task_seed}", attempt, self.seed)


def require_counts(tasks: int | None, attempts: int, concurrency: int | None) -> None:
    require_count("tasks", 1 if tasks is None else tasks)
    require_count("attempts", attempts)
    require_count("concurrency", 1 if concurrency is None else concurrency)
