"""The state of a minefield, what a player sees of it, and revealing a cell."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

from gym_agents.envs.puzzles.grid import Cells, all_cells, cell_at, each_cell, place_of, rows_of


@dataclass(frozen=True, slots=True)
class Field:
    size: int
    mines: Cells
    hidden: Cells

    @property
    def is_cleared(self) -> bool:
        return self.hidden == self.mines


@dataclass(frozen=True, slots=True)
class View:
    """All that the player knows."""

    size: int
    mine_count: int
    hidden: Cells
    numbers: tuple[tuple[Cells, int], ...]
    """Each revealed cell, with the number of mines around it."""


@functools.cache
def neighbours(size: int) -> Mapping[Cells, Cells]:
    """Map each cell to the cells that touch it, diagonals included."""
    around = {}
    for cell in all_cells(size):
        row, column = place_of(size, cell)
        block = sum(cell_at(size, row + down, column + right) for down in (-1, 0, 1) for right in (-1, 0, 1))
        around[cell] = block ^ cell
    return around


def reveal(field: Field, cells: Cells) -> Field:
    """Open safe cells, and all around any that has no mine beside it."""
    around, hidden = neighbours(field.size), field.hidden
    while cells:
        hidden &= ~cells
        spread = 0
        for cell in each_cell(cells):
            if not around[cell] & field.mines:
                spread |= around[cell]
        cells = spread & hidden
    return Field(field.size, field.mines, hidden)


def view_of(field: Field) -> View:
    numbers = tuple(
        (cell, (around & field.mines).bit_count())
        for cell, around in neighbours(field.size).items()
        if not cell & field.hidden
    )
    return View(field.size, field.mines.bit_count(), field.hidden, numbers)


def picture(view: View) -> str:
    numbers = dict(view.numbers)
    rows = rows_of(view.size, lambda cell: str(numbers.get(cell, "?")))
    heading = " ".join(str(column + 1) for column in range(view.size))
    lines = [f"{index + 1} | {row}" for index, row in enumerate(rows)]
    left = view.hidden.bit_count() - view.mine_count
    return "\n".join([f"Mines: {view.mine_count}. Safe cells left: {left}.", f"    {heading}", *lines])
