"""Plays many episodes at once. Each advances at its own pace."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from gym_agents.core.episode import Episode
from gym_agents.core.errors import require_count
from gym_agents.core.executor import current_cluster
from gym_agents.core.running import run_sync
from gym_agents.rollout.job import Job
from gym_agents.rollout.loop import Agents
from gym_agents.rollout.station import Station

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
    a model gives an episode that ends in an error. This also works inside a running event loop. Inside
    `executing("ray", workers)`, the environments run on the cluster.
    """
    require_count("concurrency", concurrency)
    episodes: list[Episode] = []
    new_station: Callable[[], Station] = Station
    if cluster := current_cluster.get():
        from gym_agents.rollout.remote import RemoteStation

        new_station = partial(RemoteStation, cluster)
    run_sync(_Runner(iter(jobs), agents, on_episode or episodes.append).run(concurrency, new_station))
    return episodes


class _Runner:
    def __init__(self, jobs: Iterator[Job], agents: Agents, on_episode: Callable[[Episode], None]) -> None:
        self._jobs, self._agents, self._on_episode = jobs, agents, on_episode
        self._errors_in_a_row = 0

    async def run(self, concurrency: int, new_station: Callable[[], Station]) -> None:
        workers = [asyncio.create_task(self._work(new_station())) for _ in range(concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            for agent in self._agents.values() if isinstance(self._agents, Mapping) else [self._agents]:
                await agent.close()

    async def _work(self, station: Station) -> None:
        try:
            while self._errors_in_a_row < ERRORS_IN_A_ROW and (job := next(self._jobs, None)):
                episode = await station.play(job, self._agents)
                self._errors_in_a_row = 0 if episode.scored else self._errors_in_a_row + 1
                self._on_episode(episode)
                # With a scripted agent and an inline environment, nothing else would let a Ctrl-C in.
                await asyncio.sleep(0)
        finally:
            await station.close()
