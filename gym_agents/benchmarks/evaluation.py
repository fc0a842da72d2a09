"""Benchmarks an agent on an environment, into a run folder."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gym_agents.agents.protocol import Agent
from gym_agents.benchmarks.lineup import Lineup
from gym_agents.benchmarks.metrics import Summary, summarise
from gym_agents.benchmarks.report import Result, write_report
from gym_agents.core.episode import Episode, Task
from gym_agents.core.errors import require_count
from gym_agents.core.files import write_json
from gym_agents.core.outputs import begun_with
from gym_agents.core.progress import Progress
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.loop import Job
from gym_agents.rollout.run_folder import MANIFEST, RUN_FORMAT, open_run, read_episodes
from gym_agents.rollout.runner import run_episodes
from gym_agents.rollout.survey import survey

DEFAULT_GENERATED_TASKS = 100


def evaluate(
    env: str,
    agent: str | Agent,
    out: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    seats: Mapping[str, str | Agent] | None = None,
    tasks: int | None = None,
    attempts: int = 1,
    concurrency: int = 64,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int | None = None,
    base_url: str | None = None,
    seat_base_url: str | None = None,
    device: str = "auto",
    progress: bool = False,
) -> Summary:
    """Play the first `tasks` tasks of the test split, or of the one named in `options`.

    By default that is all of a finite set, or 100 generated tasks. The same call with the same `out` resumes.
    In a game, `agent` takes every seat but those named in `seats` and supporting ones, which follow a script.
    """
    for name, count in (
        ("tasks", 1 if tasks is None else tasks),
        ("attempts", attempts),
        ("concurrency", concurrency),
    ):
        require_count(name, count)
    folder, options = Path(out), dict(options or {})
    split = options.pop("split", "test")
    found = survey(env, options, split)
    lineup = Lineup.of(
        env,
        found,
        agent,
        seats or {},
        Sampling(temperature, max_tokens),
        base_url=base_url,
        seat_base_url=seat_base_url,
        attempts=attempts,
        device=device,
    )
    task_count = min(filter(None, (tasks, found.num_tasks)), default=DEFAULT_GENERATED_TASKS)
    settings = {
        "kind": "eval",
        "env": env,
        "options": options,
        "split": split,
        "task_files": found.fingerprint,
    }
    settings |= lineup.settings | {"tasks": task_count, "attempts": attempts, "seed": seed}
    # A new run loads its model first, so that a model that fails to load leaves no folder behind.
    player = None if begun_with(folder, MANIFEST, RUN_FORMAT, settings) else lineup.build()
    with open_run(folder, settings) as log:
        done, total = len(log.finished), task_count * attempts
        jobs = (
            Job(Task(env, options, split, task_seed), f"{split}-{task_seed}", attempt, seed)
            for task_seed in range(task_count)
            for attempt in range(attempts)
        )
        if done < total:
            with Progress("episodes", total, done=done, enabled=progress) as bar:

                def record(episode: Episode) -> None:
                    log.append(episode)
                    bar.advance()

                unfinished = (job for job in jobs if job.id not in log.finished)
                run_episodes(unfinished, player or lineup.build(), concurrency=concurrency, on_episode=record)
        summary = summarise(read_episodes(folder))
        write_json(folder / "summary.json", {"format": RUN_FORMAT, **asdict(summary)})
        result = Result(lineup.agent.settings["name"], summary, folder)
        write_report(folder / "report.html", f"{env}, {split} split", settings, [result])
    return summary
