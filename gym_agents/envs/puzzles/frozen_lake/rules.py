"""The state of a frozen lake, its moves, its shortest paths and its picture."""

from dataclasses import dataclass, replace

from gym_agents.envs.puzzles.grid import DIRECTIONS, Cells, next_cell, rings_around, rows_of


@dataclass(frozen=True, slots=True)
class Lake:
    size: int
    ice: Cells
    goal: Cells
    player: Cells


def open_moves(lake: Lake) -> dict[str, Lake]:
    """Give the moves that stay on the grid, those into a hole too."""
    targets = {direction: next_cell(lake.size, lake.player, direction) for direction in DIRECTIONS}
    return {direction: replace(lake, player=cell) for direction, cell in targets.items() if cell}


def best_move(lake: Lake) -> str:
    """Step to the neighbour that is nearest to the goal over ice."""
    moves = open_moves(lake)
    rings = rings_around(lake.size, lake.goal, lake.ice)
    nearest_first = (direction for ring in rings for direction, after in moves.items() if after.player & ring)
    return next(nearest_first, next(iter(moves)))


def picture(lake: Lake) -> str:
    def symbol(cell: Cells) -> str:
        if cell == lake.player:
            return "@"
        if cell == lake.goal:
            return "G"
        return "_" if cell & lake.ice else "O"

    return "\n".join(rows_of(lake.size, symbol))
