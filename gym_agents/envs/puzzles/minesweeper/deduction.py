"""Proves cells safe from a player's view alone.

More revealed cells never undo a proof, so a field that these rules clear stays clearable after any safe move.
"""

import itertools
from collections.abc import Collection

from gym_agents.envs.puzzles.grid import Cells
from gym_agents.envs.puzzles.minesweeper.rules import View, neighbours

Clue = tuple[Cells, int]
"""Some undecided cells, and how many mines are among them."""


def safe_cells(view: View) -> Cells:
    """Give hidden cells that cannot be mines, by the simplest argument that finds any."""
    around = neighbours(view.size)
    clues = {(around[cell] & view.hidden, count) for cell, count in view.numbers}
    clues.add((view.hidden, view.mine_count))
    while True:
        safe, mines = _from_single_clues(clues)
        if not (safe or mines):
            safe, mines = _from_pairs(clues)
        if safe or not mines:
            return safe
        clues = {(cells & ~mines, count - (cells & mines).bit_count()) for cells, count in clues if cells}


def _from_single_clues(clues: Collection[Clue]) -> tuple[Cells, Cells]:
    safe = mines = 0
    for cells, count in clues:
        if count == 0:
            safe |= cells
        elif count == cells.bit_count():
            mines |= cells
    return safe, mines


def _from_pairs(clues: Collection[Clue]) -> tuple[Cells, Cells]:
    """If one clue's surplus over another fills the cells that only it has, the other's own cells are safe."""
    safe = mines = 0
    for (first, first_count), (second, second_count) in itertools.permutations(clues, 2):
        if first & second and first_count - second_count == (first & ~second).bit_count():
            mines |= first & ~second
            safe |= second & ~first
    return safe, mines
