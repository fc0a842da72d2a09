"""`Minesweeper-v0`."""

import random

from gym_agents.core.env import Outcome
from gym_agents.core.errors import InvalidAction
from gym_agents.envs.puzzles.grid import Cells, cell_at, each_cell, place_of
from gym_agents.envs.puzzles.minesweeper.deduction import safe_cells
from gym_agents.envs.puzzles.minesweeper.generator import LEVELS, generate_field
from gym_agents.envs.puzzles.minesweeper.rules import Field, picture, reveal, view_of
from gym_agents.envs.puzzles.puzzle import InSplit, Puzzle
from gym_agents.envs.puzzles.replies import parse_place


class Minesweeper(Puzzle):
    instructions = (
        "Reveal every cell that has no mine. Revealing a mine loses the game, and you never need to guess.\n"
        "? is a hidden cell. A number counts the mines in the eight cells around it.\n"
        "Reply with a row and then a column, as in `reveal 2 5`."
    )
    task_type = "minesweeper"
    # Enough to reveal every safe cell singly.
    turn_limits = (25, 45, 70)

    def generate_within(self, rng: random.Random, in_split: InSplit) -> Field:
        return generate_field(LEVELS[self.difficulty], rng, in_split)

    def start(self) -> str:
        self.field: Field = self.task
        self.view = view_of(self.field)
        return picture(self.view)

    def act(self, action: str) -> Outcome:
        cell = self._parse(action)
        if cell & self.field.mines:
            return Outcome("That was a mine.", done=True)
        self.field = reveal(self.field, cell)
        self.view = view_of(self.field)
        return Outcome(picture(self.view), success=self.field.is_cleared)

    def oracle(self) -> str:
        # Only a cleared field has no cell that is provably safe.
        return self._wording(next(each_cell(safe_cells(self.view) or self.view.hidden)))

    def choices(self) -> list[str]:
        return [self._wording(cell) for cell in each_cell(self.view.hidden)]

    def visible_state(self) -> str:
        return picture(self.view)

    def _parse(self, action: str) -> Cells:
        row, column = parse_place(action)
        cell = cell_at(self.view.size, row - 1, column - 1)
        if not cell:
            raise InvalidAction(f"Rows and columns run from 1 to {self.view.size}.")
        if not cell & self.view.hidden:
            raise InvalidAction(f"Row {row}, column {column} is already revealed.")
        return cell

    def _wording(self, cell: Cells) -> str:
        row, column = place_of(self.view.size, cell)
        return f"reveal {row + 1} {column + 1}"
