"""A user's curriculum, with its mistakes explained."""

import json
from typing import Any

from gym_agents.core.episode import Episode
from gym_agents.core.errors import GymAgentsError, InputError
from gym_agents.core.importing import blamed, load
from gym_agents.rollout.job import Job, Play, is_side_job, step_of
from gym_agents.trainers.coaching.protocol import Coach
from gym_agents.trainers.coaching.settings import OwnCurriculum
from gym_agents.trainers.schedule import Step

_OURS = (GymAgentsError,)


class OwnCoach:
    def __init__(self, settings: OwnCurriculum) -> None:
        self._name = settings.coach
        with blamed(self._name, _OURS):
            self._coach: Coach = load(settings.coach)(**settings.options)
        for method in ("assign", "review"):
            if not callable(getattr(self._coach, method, None)):
                raise InputError(f"{self._name} needs the method {method}.")

    def assign(self, step: Step, jobs: list[Job], play: Play) -> list[Job]:
        with blamed(self._name, _OURS):
            assigned = list(self._coach.assign(step, list(jobs), self._checked(step, play)))
            if [each.group for each in assigned] != [each.group for each in jobs]:
                raise InputError(f"{self._name} must give a job for each that it gets, in the same group.")
        if any(each.task.split != job.task.split for each, job in zip(assigned, jobs, strict=True)):
            raise InputError(f"{self._name} must not change a task's split.")
        return assigned

    def review(self, step: Step, episodes: list[Episode], play: Play) -> dict[str, Any]:
        with blamed(self._name, _OURS):
            figures = dict(self._coach.review(step, episodes, self._checked(step, play)) or {})
            json.dumps(figures, allow_nan=False)
        return {"curriculum": figures} if figures else {}

    def _checked(self, step: Step, play: Play) -> Play:
        """Under another name, an episode would be taken for one of the step's own."""

        def checked(jobs: list[Job]) -> list[Episode]:
            for job in (jobs := list(jobs)):
                if not (is_side_job(job.group) and step_of(job.group) == step.number):
                    raise InputError(
                        f"{self._name} must play its own jobs in groups such as step-{step.number}/0/probe, "
                        f"not {job.group!r}."
                    )
            return play(jobs)

        return checked
