"""Gets each step its episodes: from the log, from a stored run, or by playing."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Protocol

from gym_agents.agents.protocol import Agent
from gym_agents.core.episode import Episode
from gym_agents.core.errors import InfrastructureError
from gym_agents.models.hf.model import HFModel
from gym_agents.rollout.job import Job
from gym_agents.rollout.leftovers import Leftovers
from gym_agents.rollout.run_folder import EpisodeLog
from gym_agents.rollout.runner import run_episodes
from gym_agents.trainers.coaching.staff import Staff
from gym_agents.trainers.demonstrations import StoredRun
from gym_agents.trainers.local.players import Players
from gym_agents.trainers.plans import EXPERT
from gym_agents.trainers.playing import Played, is_usable, require_progress
from gym_agents.trainers.schedule import Schedule, Step
from gym_agents.trainers.stages import Reinforcement, Sampled


class Served(Protocol):
    """Samples in place of the trainer."""

    def publish(self, version: int, policies: Mapping[str, HFModel]) -> None: ...

    def agents(self, players: Iterable[str], version: int, temperature: float) -> dict[str, Agent]: ...


@dataclass(slots=True)
class Collector:
    schedule: Schedule
    players: Players
    log: EpisodeLog
    leftovers: Leftovers
    """Episodes that finished after the last checkpoint. They are used again, not played again."""
    stored: Mapping[str, StoredRun]
    served: Served | None
    _stopping: bool = field(default=False, init=False)

    def batches(self, steps: Sequence[Step], staff: Staff) -> Generator[Played, None, None]:
        """Give the episodes of a stage's steps. Ask for the next only once the last has been learnt from."""
        sampler, stage = self.schedule.recipe.sampler, steps[0].stage
        if sampler and sampler.staleness and isinstance(stage, Sampled):
            yield from self._ahead(steps, staff, sampler.staleness)
            return
        pool = stage.self_play if isinstance(stage, Reinforcement) else None
        for step in steps:
            if pool and step.index % pool.every == 0:
                self.players.snapshot(step.number - 1)
            if step.stage_name in self.stored:
                yield self._retell(step)
            else:
                yield self._play(step, staff, self._publish(step))

    def _ahead(self, steps: Sequence[Step], staff: Staff, staleness: int) -> Iterator[Played]:
        """Play in a thread, each step with the weights that were there `staleness` steps before it."""
        waiting, begun = deque(steps), deque[Future[Played]]()
        thread = ThreadPoolExecutor(1)
        try:
            for step in steps:
                version = self._publish(step) if waiting else 0
                while waiting and waiting[0].number <= step.number + staleness:
                    begun.append(
                        thread.submit(copy_context().run, self._play, waiting.popleft(), staff, version)
                    )
                yield begun.popleft().result()
        finally:
            self._stopping = True
            thread.shutdown(cancel_futures=True)
            self._stopping = False

    def _publish(self, step: Step) -> int:
        if self.served and isinstance(step.stage, Sampled):
            self.served.publish(step.number - 1, self.players.policies)
        return step.number - 1

    def _retell(self, step: Step) -> Played:
        episodes = self.stored[step.stage_name].episodes(step, self.players.demonstrator())
        for episode in episodes:
            if episode.id not in self.log.finished:
                self.log.append(episode)
        return Played(episodes, [episode for episode in episodes if is_usable(episode, step.stage)])

    def _play(self, step: Step, staff: Staff, version: int) -> Played:
        firsts, stage = self.schedule.jobs(step), step.stage
        needed = {EXPERT, *staff.writers, *(player for job in firsts for player in job.players.values())}
        agents = self.players.agents(needed, stage)
        if self.served and isinstance(stage, Sampled):
            agents |= self.served.agents(needed, version, stage.temperature)
        agents = staff.agents(agents)
        return staff.play(step, lambda jobs: self._play_wave(step, jobs, agents))

    def _play_wave(self, step: Step, jobs: list[Job], agents: Mapping[str, Agent]) -> list[Episode]:
        episodes = self.leftovers.take(jobs)
        found = {episode.id for episode in episodes}

        def record(episode: Episode) -> None:
            self.log.append(episode)
            episodes.append(episode)
            if self._stopping:
                raise InfrastructureError("Training has stopped.")

        unplayed = [job for job in jobs if job.id not in found]
        run_episodes(unplayed, agents, concurrency=self.schedule.recipe.concurrency, on_episode=record)
        require_progress(step.number, jobs, episodes)
        return episodes
