"""The environment over generated games."""

from dataclasses import replace
from typing import Any, Literal

from gym_agents.core.env import Outcome
from gym_agents.core.errors import InvalidAction, require_choice, require_share
from gym_agents.core.hashing import derive_rng, digest
from gym_agents.envs.household.env import HouseholdEnv
from gym_agents.envs.household.game import Game
from gym_agents.envs.household.generated.building import build_game
from gym_agents.envs.household.generated.generator import LEVELS, Task, draw_task, goals_by_split
from gym_agents.envs.household.generated.progress import share_done
from gym_agents.envs.household.generated.refusals import refusal
from gym_agents.envs.household.generated.spelling import tidy
from gym_agents.envs.household.generated.wording import RULES
from gym_agents.envs.household.state import Action


class Household(HouseholdEnv):
    """`progress` is what the steps of a solution pay in all, beside the 1 for the task."""

    instructions = RULES

    def __init__(
        self, difficulty: Literal["easy", "medium", "hard"] = "medium", progress: float = 0.0, **options: Any
    ) -> None:
        require_choice("difficulty", difficulty, LEVELS)
        require_share("progress", progress)
        self.difficulty = difficulty
        self._level = LEVELS[difficulty]
        self._progress = progress
        self.max_turns = self._level.max_turns
        super().__init__(**options)
        # Made here, so that the first reset is as quick as the rest.
        goals_by_split()

    def draw(self, seed: int) -> Task:
        """The split goes by layout and goal, so the base class's hash of the whole task is not used."""
        return draw_task(derive_rng("household", self.split, self.difficulty, seed), self.split, self._level)

    def task_key(self) -> str:
        return digest(repr(self.task))

    def load(self) -> Game:
        return build_game(self.task)

    def interpret(self, command: str) -> Action:
        command = tidy(command)
        if command not in self._commands:
            raise InvalidAction(refusal(self.game.room, self.state, command))
        return self._commands[command]

    def act(self, action: str) -> Outcome:
        before = self.state
        outcome = super().act(action)
        if not self._progress:
            return outcome
        room, goal = self.game.room, self.game.goal
        gain = share_done(room, self.state, goal) - share_done(room, before, goal)
        return replace(outcome, rewards={"progress": self._progress * gain})
