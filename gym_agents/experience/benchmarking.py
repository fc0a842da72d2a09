"""Lessons and trials in a benchmark."""

import itertools
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pydantic
from pydantic import Field

from gym_agents.agents.protocol import Agent
from gym_agents.core.episode import Ending, Episode
from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest
from gym_agents.experience.lessons import Keeping, Notebook
from gym_agents.experience.reflection import can_reflect, is_reflection, reflectors, require_room
from gym_agents.experience.store import LessonStore
from gym_agents.experience.trials import run_trials
from gym_agents.rollout.job import Job
from gym_agents.rollout.leftovers import Leftovers
from gym_agents.rollout.run_folder import EpisodeLog, open_run, read_episodes
from gym_agents.rollout.runner import ERRORS_IN_A_ROW, run_episodes

PRACTICE = "practice"
"""In a run's folder, the run that holds every episode of every trial, and the reflections."""

_log = logging.getLogger("gym_agents.rollout")


class Experience(Keeping):
    trials: int = Field(1, gt=0, strict=True)

    @pydantic.model_validator(mode="after")
    def _each_key_is_used(self) -> Self:
        of_a_store = self.model_fields_set - {"trials", "max_tokens"}
        if of_a_store and not self.store:
            raise ValueError(f"{min(of_a_store)} needs a store")
        if "max_tokens" in self.model_fields_set and not self._reflects:
            raise ValueError("max_tokens is the length of a reflection, so it needs trials or learn")
        return self

    @property
    def _reflects(self) -> bool:
        return self.learn or self.trials > 1

    def recorded(self) -> dict[str, Any]:
        """Give what a run records. A store that it only reads must be the same when it resumes."""
        settings = self.model_dump(mode="json", exclude_defaults=True)
        self.require_store()
        if self.store and not self.learn:
            with LessonStore(self.store, also=self.also, read_only=True) as store:
                settings["contents"] = digest(list(store))
        return settings

    def require_fit(self, leads: Iterable[Agent], *, repeatable: bool) -> None:
        if self.trials > 1 and not repeatable:
            raise InputError("A trial plays a task again, which this environment does not promise.")
        if not self._reflects:
            return
        writers = list(filter(can_reflect, leads))
        if not writers:
            raise InputError("This agent cannot reflect. That takes a model: hf:, openai: or vllm:.")
        for writer in writers:
            require_room(writer.prompt, self.max_tokens, "experience.max_tokens")

    def play(
        self,
        folder: Path,
        jobs: Iterable[Job],
        agents: Mapping[str, Agent],
        *,
        concurrency: int,
        on_episode: Callable[[Episode], None],
    ) -> None:
        """Play a batch at a time, and hand over each trial's last episode. Lessons reach later batches."""
        with ExitStack() as stack:
            log, notebook = stack.enter_context(open_run(folder / PRACTICE, {"kind": PRACTICE})), None
            if self.store:
                store = LessonStore(self.store, also=self.also, read_only=not self.learn)
                notebook = Notebook(stack.enter_context(store), self)
            logged = Leftovers(read_episodes(folder / PRACTICE))
            practice, waiting = _Practice(self, agents, notebook, log, logged, concurrency), iter(jobs)
            in_a_row, last_error = 0, None
            while batch := list(itertools.islice(waiting, concurrency)):
                if in_a_row >= ERRORS_IN_A_ROW:
                    _log.warning("Stopped early, after %d errors in a row. Last: %a", in_a_row, last_error)
                    return
                episodes = practice.play(batch)
                for episode in episodes:
                    on_episode(episode)
                in_a_row = 0 if any(each.scored for each in episodes) else in_a_row + len(episodes)
                last_error = episodes[-1].error


@dataclass(slots=True)
class _Practice:
    settings: Experience
    agents: Mapping[str, Agent]
    notebook: Notebook | None
    log: EpisodeLog
    logged: Leftovers
    concurrency: int
    _failure: str = ""

    def play(self, jobs: list[Job]) -> list[Episode]:
        self._failure = "The model failed."
        shown = self.notebook.shown(jobs, lambda job, seat: True) if self.notebook else jobs
        trials = run_trials(shown, self.settings.trials, self._writers, self._wave)
        if self.notebook and self.settings.learn:
            firsts = [trial.episodes[0] for trial in trials]
            self.notebook.credit(firsts)
            lasts = [trial.outcome() for trial in trials]
            self.notebook.write(lasts, self._writers, jobs[0].seed, self._wave)
        outcomes = {trial.first.id: trial.outcome() for trial in trials}
        lost = (Episode(job.task, job.group, job.attempt, Ending.ERROR, error=self._failure) for job in jobs)
        return [outcomes.get(each.id, each) for each in lost]

    def _wave(self, jobs: list[Job]) -> list[Episode]:
        episodes, agents = self.logged.take(jobs), dict(self.agents)
        found = {episode.id for episode in episodes}
        if any(map(is_reflection, jobs)):
            for purpose in ("lesson", "trial"):
                agents |= reflectors(self.agents, purpose, self.settings.max_tokens)

        def record(episode: Episode) -> None:
            self.log.append(episode)
            episodes.append(episode)
            self._failure = episode.error or self._failure

        if unplayed := [job for job in jobs if job.id not in found]:
            run_episodes(unplayed, agents, concurrency=self.concurrency, on_episode=record)
        return [each for each in episodes if each.scored]

    def _writers(self, episode: Episode) -> dict[str, str]:
        return {seat: seat for seat in episode.leads if can_reflect(self.agents.get(seat))}
