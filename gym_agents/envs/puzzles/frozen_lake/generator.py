"""Makes lakes on which the player starts a set number of safe steps from the goal."""

import random
from dataclasses import dataclass

from gym_agents.envs.puzzles.frozen_lake.rules import Lake
from gym_agents.envs.puzzles.grid import all_cells, each_cell, rings_around
from gym_agents.envs.puzzles.puzzle import InSplit


@dataclass(frozen=True, slots=True)
class Level:
    size: int
    holes: int
    moves: range
    """The lengths that the shortest path may have."""


LEVELS = {
    "easy": Level(size=4, holes=4, moves=range(4, 8)),
    "medium": Level(size=6, holes=10, moves=range(7, 13)),
    "hard": Level(size=8, holes=20, moves=range(12, 21)),
}


def generate_lake(level: Level, rng: random.Random, in_split: InSplit) -> Lake:
    cells = all_cells(level.size)
    while True:
        goal, *holes = rng.sample(cells, 1 + level.holes)
        ice = sum(cells) - sum(holes)
        rings = rings_around(level.size, goal, ice)[level.moves.start : level.moves.stop]
        if rings and in_split((level.size, ice, goal)):
            return Lake(level.size, ice, goal, player=rng.choice(list(each_cell(rng.choice(rings)))))
