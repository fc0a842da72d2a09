"""Plays many episodes at once. Each advances at its own pace."""

import asyncio
import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from gym_agents.core.episode import Ending, Episode, Task
from gym_agents.core.errors import InputError, describe_error, require_count
from gym_agents.core.match import Match
from gym_agents.core.registry import factory_of, make_for_split
from gym_agents.core.running import run_sync
from gym_agents.rollout.host import Host
from gym_agents.rollout.job import Job
from gym_agents.rollout.loop import Agents, Rollout

ERRORS_IN_A_ROW = 20
"""After this many, something is down, and no further episode is begun."""


def run_episodes(
    jobs: Iterable[Job],
    agents: Agents,
    *,
    concurrency: int = 64,
    on_episode: Callable[[Episode], None] | None = None,
) -> list[Episode]:
    """Play the jobs, and return their episodes in the order in which they finished.

    With `on_episode`, each is handed over as it finishes and none is kept. A failure of an environment or
    a model gives an episode that ends in an error. This also works inside a running event loop.
    """
    require_count("concurrency", concurrency)
    episodes: list[Episode] = []
    run_sync(_Runner(iter(jobs), agents, on_episode or episodes.append).run(concurrency))
    return episodes


class _Runner:
    def __init__(self, jobs: Iterator[Job], agents: Agents, on_episode: Callable[[Episode], None]) -> None:
        self._jobs, self._agents, self._on_episode = jobs, agents, on_episode
        self._errors_in_a_row = 0

    async def run(self, concurrency: int) -> None:
        workers = [asyncio.create_task(self._work()) for _ in range(concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            for agent in self._agents.values() if isinstance(self._agents, Mapping) else [self._agents]:
                await agent.close()

    async def _work(self) -> None:
        station = _Station()
        try:
            while self._errors_in_a_row < ERRORS_IN_A_ROW and (job := next(self._jobs, None)):
                episode = await station.play(job, self._agents)
                self._errors_in_a_row = 0 if episode.scored else self._errors_in_a_row + 1
                self._on_episode(episode)
                # With a scripted agent and an inline environment, nothing else would let a Ctrl-C in.
                await asyncio.sleep(0)
        finally:
            await station.close()


class _Station:
    """One worker's environment, kept from episode to episode while the kind of task stays the same."""

    def __init__(self) -> None:
        self._host = Host()
        self._match: Match | None = None
        self._kind: Task | None = None

    async def play(self, job: Job, agents: Agents) -> Episode:
        rollout = None
        try:
            rollout = Rollout(job, await self._match_for(job.task), self._host)
            await rollout.start()
            episode = await rollout.finish(agents)
            if not math.isfinite(episode.reward):
                raise ValueError(f"The environment paid a reward of {episode.reward}.")
        except InputError:
            raise
        except Exception as error:
            cause = describe_error(error)
            episode = (
                rollout.episode(cause)
                if rollout
                else Episode(job.task, job.group, job.attempt, Ending.ERROR, error=cause)
            )
            # What is left of the environment cannot be trusted with another episode.
            await self.close()
        return episode

    async def close(self) -> None:
        match, self._match = self._match, None
        if match is not None:
            with contextlib.suppress(Exception):
                await self._host.run(match.close)
        self._host.close()

    async def _match_for(self, task: Task) -> Match:
        if self._match is None or self._kind != replace(task, seed=0):
            await self.close()
            self._host.inline = not getattr(factory_of(task.env), "blocking", True)
            self._match = await self._host.run(
                lambda: Match.of(make_for_split(task.env, task.options, task.split))
            )
            self._kind = replace(task, seed=0)
        return self._match
