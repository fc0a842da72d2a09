"""Whether two results are the same answer."""

import bisect
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gym_agents.envs.sql.reader import Cell, Row

_TOLERANCE = 1e-9
_MAX_ARRANGEMENTS = 720


def is_same(rows: Sequence[Row], gold: Sequence[Row], cuts: Sequence[int] = ()) -> bool:
    """Columns may come in any order, and so may the rows between two cuts. Repeated rows count."""
    if len(rows) != len(gold) or not gold:
        return len(rows) == len(gold)
    if len(rows[0]) != len(gold[0]):
        return False
    numbers = sorted({cell for row in gold for cell in row if isinstance(cell, int | float)})
    anchors = [
        number for place, number in enumerate(numbers) if _nearest(number, numbers[place - 1 : place]) is None
    ]
    given, wanted = (_columns(each, anchors) for each in (rows, gold))
    spans = list(itertools.pairwise([0, *cuts, len(gold)]))

    def grouped(columns: Sequence[Row]) -> list[Counter[Row]]:
        listed = list(zip(*columns, strict=True))
        return [Counter(listed[start:end]) for start, end in spans]

    expected = grouped(wanted)
    return any(grouped(columns) == expected for columns in _arrangements(given, wanted))


def cuts_between_ties(rising: Sequence[Row], falling: Sequence[Row]) -> list[int] | None:
    """From one sorted result with its ties broken both ways, find where a run of tied rows ends.

    Gives `None` if the two hold different rows, which is a tie at a LIMIT.
    """
    balance: dict[Row, int] = {}
    cuts = []
    for place, pair in enumerate(zip(rising, falling, strict=False), 1):
        for row, change in zip(pair, (1, -1), strict=True):
            if total := balance.pop(row, 0) + change:
                balance[row] = total
        if not balance:
            cuts.append(place)
    return None if balance else cuts[:-1]


def _columns(rows: Sequence[Row], anchors: list[int | float]) -> list[Row]:
    """Numbers become the gold number that they are within rounding error of."""

    def settled(cell: Cell) -> Cell:
        if not isinstance(cell, int | float):
            return cell
        place = bisect.bisect(anchors, cell)
        nearest = _nearest(cell, anchors[max(place - 1, 0) : place + 1])
        return cell if nearest is None else nearest

    return [tuple(map(settled, column)) for column in zip(*rows, strict=True)]


def _nearest(number: int | float, others: Sequence[int | float]) -> int | float | None:
    for other in others:
        is_rounded = not (number % 1 == 0 and other % 1 == 0)
        if number == other or (is_rounded and math.isclose(number, other, rel_tol=_TOLERANCE, abs_tol=1e-12)):
            return other
    return None


def _arrangements(given: list[Row], wanted: list[Row]) -> Iterator[list[Row]]:
    """Only a column with the same values can stand for a gold column, which leaves few orders to try."""
    offered, places = defaultdict(list), defaultdict(list)
    for place, (first, second) in enumerate(zip(given, wanted, strict=True)):
        offered[frozenset(Counter(first).items())].append(first)
        places[frozenset(Counter(second).items())].append(place)
    if any(len(offered[values]) != len(places[values]) for values in places):
        return
    orders = [
        dict.fromkeys(itertools.islice(itertools.permutations(offered[values]), _MAX_ARRANGEMENTS))
        for values in places
    ]
    for choice in itertools.islice(itertools.product(*orders), _MAX_ARRANGEMENTS):
        placed = dict(zip(itertools.chain(*places.values()), itertools.chain(*choice), strict=True))
        yield [placed[place] for place in range(len(wanted))]
