"""Breadth-first search backwards from the solved room, which serves the generator and the oracle."""

from collections.abc import Iterator, Mapping, Sequence

from gym_agents.envs.puzzles.grid import Cells
from gym_agents.envs.puzzles.sokoban.rules import Board, Room, open_moves

Ring = Mapping[Cells, Cells]
"""The boards at one distance from solved: for each set of boxes, the cells where the player may stand."""


def rings_of(room: Room) -> Iterator[Ring]:
    """Yield the boards whose shortest solution has 0, 1, 2 and more moves. The last ring is empty.

    All the player's places beside one set of boxes advance together, in a few operations on integers.
    """
    size, floor = room.size, room.floor
    ring = {room.goals: floor & ~room.goals}
    seen = dict(ring)
    while ring:
        yield ring
        reached: dict[Cells, Cells] = {}
        for boxes, players in ring.items():
            free = floor ^ boxes
            walked = free & (players << 1 | players >> 1 | players << size | players >> size)
            reached[boxes] = reached.get(boxes, 0) | walked
            # Undoing a push is a pull: the player steps back, and the box takes the player's cell.
            for stride in (1, size):
                pullers = players & boxes >> stride & free << stride
                while pullers:
                    cell = pullers & -pullers
                    pullers ^= cell
                    pulled = boxes ^ cell ^ cell << stride
                    reached[pulled] = reached.get(pulled, 0) | cell >> stride
                pullers = players & boxes << stride & free >> stride
                while pullers:
                    cell = pullers & -pullers
                    pullers ^= cell
                    pulled = boxes ^ cell ^ cell >> stride
                    reached[pulled] = reached.get(pulled, 0) | cell << stride
        ring = {}
        for boxes, players in reached.items():
            known = seen.get(boxes, 0)
            if new := players & ~known:
                ring[boxes] = new
                seen[boxes] = known | new
    yield ring


def distance(rings: Sequence[Ring], board: Board) -> int | None:
    return next((moves for moves, ring in enumerate(rings) if _holds(ring, board)), None)


def rings_out_to(board: Board, known: Sequence[Ring] = ()) -> Sequence[Ring]:
    """Search until the board is found or proved lost, unless the `known` rings already decide that."""
    if known and (not known[-1] or distance(known, board) is not None):
        return known
    rings = []
    for ring in rings_of(board.room):
        rings.append(ring)
        if _holds(ring, board):
            break
    return rings


def best_move(rings: Sequence[Ring], board: Board) -> str:
    """Begin a shortest solution. On a lost board, give any open move."""
    moves = open_moves(board)
    if left := distance(rings, board):
        return next(direction for direction, after in moves.items() if _holds(rings[left - 1], after))
    return next(iter(moves))


def _holds(ring: Ring, board: Board) -> bool:
    return bool(ring.get(board.boxes, 0) & board.player)
