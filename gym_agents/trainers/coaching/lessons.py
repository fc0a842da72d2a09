"""Lessons in training."""

from statistics import fmean
from typing import Any

from gym_agents.core.episode import Episode
from gym_agents.experience.lessons import Notebook, lessons_in
from gym_agents.rollout.job import Job, Play
from gym_agents.rollout.players import learns
from gym_agents.trainers.coaching.hints import is_hinted
from gym_agents.trainers.coaching.settings import Lessons
from gym_agents.trainers.schedule import Step


class LessonCoach:
    def __init__(self, settings: Lessons, notebook: Notebook, seed: int) -> None:
        self._settings, self._notebook, self._seed = settings, notebook, seed

    def assign(self, step: Step, jobs: list[Job], play: Play) -> list[Job]:
        return self._notebook.shown(jobs, lambda job, seat: learns(job.players.get(seat, "")))

    def review(self, step: Step, episodes: list[Episode], play: Play) -> dict[str, Any]:
        shown = [len(lessons_in(seat.notes)) for each in episodes for seat in each.leads.values()]
        figures: dict[str, Any] = {"lessons_shown": fmean(shown or [0])}
        if self._settings.learn:
            # What a hint earned is not owed to a lesson.
            self._notebook.credit(each for each in episodes if not is_hinted(each))
            figures["lessons_written"] = self._notebook.write(episodes, self._writers, self._seed, play)
        return figures

    def _writers(self, episode: Episode) -> dict[str, str]:
        return {name: self._settings.writer or seat.player for name, seat in episode.leads.items()}
