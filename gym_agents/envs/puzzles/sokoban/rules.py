"""The state of a Sokoban game, its moves and its picture."""

from dataclasses import dataclass

from gym_agents.envs.puzzles.grid import DIRECTIONS, Cells, next_cell, rows_of


@dataclass(frozen=True, slots=True)
class Room:
    """What never moves. The edge of the grid is always wall."""

    size: int
    floor: Cells
    goals: Cells


@dataclass(frozen=True, slots=True)
class Board:
    room: Room
    boxes: Cells
    player: Cells

    @property
    def is_solved(self) -> bool:
        return self.boxes == self.room.goals


def move(board: Board, direction: str) -> Board | None:
    """Walk or push. `None` means that the way is blocked."""
    room = board.room
    target = next_cell(room.size, board.player, direction) & room.floor
    if not target:
        return None
    if not target & board.boxes:
        return Board(room, board.boxes, target)
    beyond = next_cell(room.size, target, direction) & room.floor & ~board.boxes
    return Board(room, board.boxes ^ target ^ beyond, target) if beyond else None


def open_moves(board: Board) -> dict[str, Board]:
    return {direction: after for direction in DIRECTIONS if (after := move(board, direction))}


def picture(board: Board) -> str:
    def symbol(cell: Cells) -> str:
        on_goal = cell & board.room.goals
        if cell == board.player:
            return "+" if on_goal else "@"
        if cell & board.boxes:
            return "*" if on_goal else "$"
        if cell & board.room.floor:
            return "." if on_goal else "_"
        return "#"

    return "\n".join(rows_of(board.room.size, symbol))
