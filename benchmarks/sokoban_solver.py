"""An optimal Sokoban solver that shares nothing with either generator, to judge both sides' boards."""

from collections import deque

Place = tuple[int, int]

_STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


def fewest_moves(picture: str) -> int | None:
    """Search forwards, breadth first, from a board in the usual symbols. `None` means no solution."""
    symbols = {
        (row, column): symbol
        for row, line in enumerate(picture.splitlines())
        for column, symbol in enumerate(line.split())
    }

    def marked(marks: str) -> frozenset[Place]:
        return frozenset(place for place, symbol in symbols.items() if symbol in marks)

    floor, goals, [player] = marked("_.$*@+"), marked(".*+"), marked("@+")
    useful = _places_with_a_way_to(goals, floor)
    start = (player, marked("$*"))
    moves, queue = {start: 0}, deque([start])
    while queue:
        (row, column), boxes = state = queue.popleft()
        if boxes == goals:
            return moves[state]
        for down, right in _STEPS:
            target, after = (row + down, column + right), boxes
            if target in boxes:
                beyond = (row + 2 * down, column + 2 * right)
                if beyond in boxes or beyond not in useful:
                    continue
                after = boxes - {target} | {beyond}
            if target in floor and (target, after) not in moves:
                moves[target, after] = moves[state] + 1
                queue.append((target, after))
    return None


def _places_with_a_way_to(goals: frozenset[Place], floor: frozenset[Place]) -> set[Place]:
    """Find where a lone box could still be pushed to a goal."""
    found, pending = set(goals), list(goals)
    while pending:
        row, column = pending.pop()
        for down, right in _STEPS:
            box, player = (row + down, column + right), (row + 2 * down, column + 2 * right)
            if box in floor and player in floor and box not in found:
                found.add(box)
                pending.append(box)
    return found
