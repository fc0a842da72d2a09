"""A stage's coaches, and how a step is played with them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.protocol import Agent
from gym_agents.core.episode import Episode
from gym_agents.experience.lessons import Notebook
from gym_agents.experience.reflection import is_reflection, reflectors
from gym_agents.experience.store import LessonStore
from gym_agents.rollout.job import Job, Play
from gym_agents.rollout.players import first_attempts, learns
from gym_agents.trainers.coaching import settings
from gym_agents.trainers.coaching.failures import FailuresCoach
from gym_agents.trainers.coaching.hints import HintCoach, Unhinting, without_hints
from gym_agents.trainers.coaching.ladder import LadderCoach
from gym_agents.trainers.coaching.lessons import LessonCoach
from gym_agents.trainers.coaching.own import OwnCoach
from gym_agents.trainers.coaching.protocol import Coach
from gym_agents.trainers.coaching.signal import SignalCoach
from gym_agents.trainers.playing import Played, play_groups
from gym_agents.trainers.schedule import Schedule, Step
from gym_agents.trainers.stages import Reinforcement, Sampled


class Staff:
    """The curriculum chooses tasks, and then lessons and hints are added to them."""

    def __init__(self, schedule: Schedule, stage_name: str, folder: Path) -> None:
        self._schedule, self._stage = schedule, schedule.recipe.stages[stage_name]
        self._store: LessonStore | None = None
        self.coaches: list[Coach] = []
        stage = self._stage
        if not isinstance(stage, Sampled):
            return
        if stage.curriculum:
            self.coaches.append(_curriculum(stage.curriculum, folder))
        if lessons := stage.lessons:
            own = [venue.source.split for venue in schedule.venues[stage_name]]
            path = lessons.store or folder / "lessons.sqlite"
            self._store = LessonStore(path, also=[*own, *lessons.also], read_only=not lessons.learn)
            self.coaches.append(LessonCoach(lessons, Notebook(self._store, lessons), schedule.recipe.seed))
        if stage.hints:
            self.coaches.append(HintCoach(stage.hints))

    @property
    def writers(self) -> list[str]:
        """The agents that it needs beside the step's players."""
        lessons = self._stage.lessons if isinstance(self._stage, Sampled) else None
        return [lessons.writer] if lessons and lessons.writer else []

    def agents(self, agents: Mapping[str, Agent]) -> dict[str, Agent]:
        stage, seated = self._stage, dict(agents)
        if not isinstance(stage, Sampled):
            return seated
        trials = stage.trials if isinstance(stage, Reinforcement) else None
        lessons = stage.lessons if stage.lessons and stage.lessons.learn else None
        learners = {player: agent for player, agent in agents.items() if learns(player)}
        writers = {player: agents[player] for player in self.writers} or learners
        for purpose, section, own in (("lesson", lessons, writers), ("trial", trials, learners)):
            if section:
                seated |= reflectors(own, purpose, section.max_tokens)
        if stage.hints and stage.hints.train_without:
            for player, agent in learners.items():
                if isinstance(agent, ChatAgent):
                    seated[player] = agent.with_model(Unhinting(agent.model))
        return seated

    def play(self, step: Step, play: Play) -> Played:
        """Of what coaches play for themselves, only the failures count among the step's episodes."""
        failed: list[Episode] = []

        def aside(jobs: list[Job]) -> list[Episode]:
            episodes = play(jobs) if jobs else []
            failed.extend(each for each in episodes if not each.scored)
            return episodes

        jobs = self._schedule.jobs(step)
        for coach in self.coaches:
            jobs = coach.assign(step, jobs, aside)
        played, figures = play_groups(jobs, self._stage, play), dict[str, Any]()
        groups = {job.group for job in jobs}
        # An overflow that training skips is still a failure of the policy's.
        own = [each for each in played.episodes if each.group in groups]
        for coach in self.coaches:
            figures |= coach.review(step, first_attempts(own), aside)
        if isinstance(self._stage, Reinforcement) and self._stage.trials:
            figures |= _trial_figures(played.usable)
        episodes = [each for each in played.episodes if not (each.scored and is_reflection(each))]
        return Played(episodes + failed, list(map(without_hints, played.usable)), figures)

    def close(self) -> None:
        if self._store:
            self._store.close()


def _curriculum(asked: "settings.Curriculum", folder: Path) -> Coach:
    match asked:
        case settings.Signal():
            return SignalCoach(asked)
        case settings.Ladder():
            return LadderCoach(asked)
        case settings.Failures():
            return FailuresCoach(asked, folder / "worlds")
    return OwnCoach(asked)


def _trial_figures(trials: Sequence[Episode]) -> dict[str, Any]:
    solved = [each.success for each in first_attempts(trials)]
    return {"trial_success_rate": sum(solved) / len(solved) if solved else None}
