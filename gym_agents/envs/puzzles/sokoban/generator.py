"""Makes boards by pulling boxes off their goals, so each is solvable in a known least number of moves."""

import random
from dataclasses import dataclass

from gym_agents.envs.puzzles.grid import Cells, all_cells, each_cell, rings_around
from gym_agents.envs.puzzles.puzzle import InSplit
from gym_agents.envs.puzzles.sokoban.rules import Board, Room
from gym_agents.envs.puzzles.sokoban.search import rings_of

# Counted in ring entries. It bounds the search of one room, and the work spent before settling for less.
_SEARCH_BUDGET = 2000


@dataclass(frozen=True, slots=True)
class Level:
    size: int
    boxes: int
    floor_cells: range
    moves: range
    """The lengths aimed at for the shortest solution."""
    least_moves: int
    """The length settled for after a run of poor rooms, which would otherwise make a reset slow."""


LEVELS = {
    "easy": Level(size=6, boxes=1, floor_cells=range(12, 16), moves=range(5, 11), least_moves=5),
    "medium": Level(size=7, boxes=2, floor_cells=range(17, 22), moves=range(14, 25), least_moves=14),
    "hard": Level(size=8, boxes=4, floor_cells=range(25, 28), moves=range(26, 46), least_moves=18),
}


def generate_board(level: Level, rng: random.Random, in_split: InSplit) -> Board:
    spent = 0
    while True:
        floor = _draw_floor(level, rng)
        places = list(each_cell(_reachable_by_pushes(level.size, floor)))
        if len(places) < 2 * level.boxes:
            continue
        # The other split's rooms are skipped by moving the goals, which is cheaper than a new floor.
        rooms = (Room(level.size, floor, sum(rng.sample(places, level.boxes))) for _ in range(8))
        room = next(filter(in_split, rooms), None)
        if room is None:
            continue
        least = level.moves.start if spent <= _SEARCH_BUDGET else level.least_moves
        board, searched = _scramble(room, level, least, rng)
        if board:
            return board
        spent += searched


def _draw_floor(level: Level, rng: random.Random) -> Cells:
    """Put up walls at random, but none that would cut the floor in two."""
    cells = list(all_cells(level.size, margin=1))
    rng.shuffle(cells)
    floor, wanted = sum(cells), rng.choice(level.floor_cells)
    for cell in cells:
        rest = floor ^ cell
        if sum(rings_around(level.size, rest & -rest, rest)) == rest:
            floor = rest
        if floor.bit_count() == wanted:
            break
    return floor


def _reachable_by_pushes(size: int, floor: Cells) -> Cells:
    """A push needs two floor cells in line before its target: the box's and the player's."""
    cells = 0
    for stride in (1, size):
        cells |= (floor << stride & floor << 2 * stride) | (floor >> stride & floor >> 2 * stride)
    return cells & floor


def _scramble(room: Room, level: Level, least: int, rng: random.Random) -> tuple[Board | None, int]:
    """Give a board with no box on a goal, as near to a drawn distance as can be, and the work spent."""
    wanted, searched = rng.choice(level.moves), 0
    starts: list[tuple[Cells, Cells]] = []
    for moves, ring in enumerate(rings_of(room)):
        if moves >= least:
            starts = [entry for entry in ring.items() if not entry[0] & room.goals] or starts
        searched += len(ring)
        if (starts and moves >= wanted) or moves == level.moves[-1] or searched > _SEARCH_BUDGET:
            break
    if not starts:
        return None, searched
    boxes, players = rng.choice(starts)
    return Board(room, boxes, rng.choice(list(each_cell(players)))), searched
