"""Square grids. A set of cells is an integer with bit `row * size + column` set for each."""

import functools
from collections.abc import Callable, Iterator

Cells = int

DIRECTIONS = ("up", "down", "left", "right")


def each_cell(cells: Cells) -> Iterator[Cells]:
    """Give the cells of a set one by one, in reading order."""
    while cells:
        first = cells & -cells
        yield first
        cells ^= first


def cell_at(size: int, row: int, column: int) -> Cells:
    """Give a cell, or the empty set if the place is off the grid."""
    return 1 << (row * size + column) if 0 <= row < size and 0 <= column < size else 0


def place_of(size: int, cell: Cells) -> tuple[int, int]:
    return divmod(cell.bit_length() - 1, size)


@functools.cache
def all_cells(size: int, margin: int = 0) -> tuple[Cells, ...]:
    """List the cells that are at least `margin` from the edge."""
    span = range(margin, size - margin)
    return tuple(cell_at(size, row, column) for row in span for column in span)


def next_cell(size: int, cell: Cells, direction: str) -> Cells:
    """Give the neighbour in a direction, or the empty set at the edge."""
    row, column = place_of(size, cell)
    row += (direction == "down") - (direction == "up")
    column += (direction == "right") - (direction == "left")
    return cell_at(size, row, column)


def rings_around(size: int, start: Cells, passable: Cells) -> list[Cells]:
    """List the cells that are 0, 1, 2 and more steps from `start`, over passable cells."""
    left_edge = sum(1 << (row * size) for row in range(size))
    rings, ring = [], start
    while ring:
        rings.append(ring)
        passable &= ~ring
        sideways = ((ring << 1) & ~left_edge) | ((ring & ~left_edge) >> 1)
        ring = (sideways | (ring << size) | (ring >> size)) & passable
    return rings


def rows_of(size: int, symbol: Callable[[Cells], str]) -> list[str]:
    """Draw a grid. Spaces make each cell a token of its own."""
    symbols = [symbol(cell) for cell in all_cells(size)]
    return [" ".join(symbols[start : start + size]) for start in range(0, size * size, size)]
