"""Where the runner plays one episode after another."""

import contextlib
import math
from dataclasses import replace

from gym_agents.agents.protocol import CRASH
from gym_agents.core.episode import Ending, Episode, Task
from gym_agents.core.errors import InfrastructureError, InputError, describe_error
from gym_agents.core.executor import WorkerLost
from gym_agents.core.match import Match
from gym_agents.core.registry import factory_of, make_for_split
from gym_agents.rollout.host import Host
from gym_agents.rollout.job import Job
from gym_agents.rollout.loop import Agents, Rollout


class Station:
    """One environment, kept from episode to episode while the kind of task stays the same."""

    def __init__(self) -> None:
        self.host = Host()
        self._match: Match | None = None
        self._kind: Task | None = None

    async def play(self, job: Job, agents: Agents) -> Episode:
        rollout = None
        try:
            rollout = Rollout(job, await self.match_for(job.task), self.host)
            await rollout.start()
            episode = await rollout.finish(agents)
            if not math.isfinite(episode.reward):
                raise ValueError(f"The environment paid a reward of {episode.reward}.")
            for turn in episode.turns:
                # The leads must not be scored for a scene that was not set.
                if CRASH in turn.extras and episode.seats[turn.seat].supporting:
                    raise InfrastructureError(f"The agent of {turn.seat} crashed. {turn.extras[CRASH]}")
        except (InputError, WorkerLost):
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
                await self.host.run(match.close)
        self.host.close()

    async def match_for(self, task: Task) -> Match:
        if self._match is None or self._kind != replace(task, seed=0):
            await self.close()
            self._match = await self._make(task)
            self._kind = replace(task, seed=0)
        return self._match

    async def _make(self, task: Task) -> Match:
        self.host.inline = not getattr(factory_of(task.env), "blocking", True)
        return await self.host.run(lambda: Match.of(make_for_split(task.env, task.options, task.split)))
