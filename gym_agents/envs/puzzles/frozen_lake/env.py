"""`FrozenLake-v0`."""

import random

from gym_agents.core.env import Outcome
from gym_agents.core.errors import InvalidAction
from gym_agents.envs.puzzles.frozen_lake.generator import LEVELS, generate_lake
from gym_agents.envs.puzzles.frozen_lake.rules import Lake, best_move, open_moves, picture
from gym_agents.envs.puzzles.puzzle import InSplit, Puzzle
from gym_agents.envs.puzzles.replies import parse_direction


class FrozenLake(Puzzle):
    instructions = (
        "Walk over the ice to the goal. Stepping into a hole loses the game.\n"
        "_ is ice, O a hole, G the goal and @ you.\n"
        "Reply with one move: up, down, left or right."
    )
    task_type = "frozen_lake"
    turn_limits = (15, 25, 40)

    def generate_within(self, rng: random.Random, in_split: InSplit) -> Lake:
        return generate_lake(LEVELS[self.difficulty], rng, in_split)

    def start(self) -> str:
        self.lake: Lake = self.task
        return picture(self.lake)

    def act(self, action: str) -> Outcome:
        direction = parse_direction(action)
        lake = open_moves(self.lake).get(direction)
        if lake is None:
            raise InvalidAction(f"You cannot go {direction}: the lake ends there.\n{picture(self.lake)}")
        self.lake = lake
        if lake.player == lake.goal:
            return Outcome(f"You reached the goal.\n{picture(lake)}", success=True)
        if not lake.player & lake.ice:
            return Outcome(f"You fell into a hole.\n{picture(lake)}", done=True)
        return Outcome(picture(lake))

    def oracle(self) -> str:
        return best_move(self.lake)

    def choices(self) -> list[str]:
        return list(open_moves(self.lake))

    def visible_state(self) -> Lake:
        return self.lake
