"""Makes minefields with an opening from which deduction alone clears them."""

import random
from dataclasses import dataclass

from gym_agents.core.hashing import derive_rng
from gym_agents.envs.puzzles.grid import all_cells
from gym_agents.envs.puzzles.minesweeper.deduction import safe_cells
from gym_agents.envs.puzzles.minesweeper.rules import Field, neighbours, reveal, view_of
from gym_agents.envs.puzzles.puzzle import InSplit


@dataclass(frozen=True, slots=True)
class Level:
    size: int
    mines: int
    least_left: int
    """The fewest safe cells that the opening leaves hidden."""


LEVELS = {
    "easy": Level(size=5, mines=4, least_left=6),
    "medium": Level(size=7, mines=8, least_left=16),
    "hard": Level(size=9, mines=15, least_left=32),
}


def generate_field(level: Level, rng: random.Random, in_split: InSplit) -> Field:
    cells, around = all_cells(level.size), neighbours(level.size)
    while True:
        mines = sum(rng.sample(cells, level.mines))
        openings = [cell for cell in cells if not (cell | around[cell]) & mines]
        if not openings:
            continue
        # The mines fix the opening, so a split by the opening's picture also keeps the mines apart.
        opening = derive_rng("opening", mines).choice(openings)
        field = reveal(Field(level.size, mines, hidden=sum(cells)), opening)
        if field.hidden.bit_count() - level.mines < level.least_left:
            continue
        if in_split(view_of(field).numbers) and _needs_no_guess(field):
            return field


def _needs_no_guess(field: Field) -> bool:
    while safe := safe_cells(view_of(field)):
        field = reveal(field, safe)
    return field.is_cleared
