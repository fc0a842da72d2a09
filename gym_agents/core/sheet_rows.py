"""Tells a sheet's header and data from the titles, units, totals and notes that people put around them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gym_agents.core.decimals import MARKS, read_number, readings_of
from gym_agents.core.errors import InputError

Line = tuple[int, list[str]]
"""A line's number, and its cells."""

LINES_TRIED = 200
TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt):?", re.IGNORECASE)

_NOT_A_NAME = re.compile(r"[-+]?[\d.,/: -]+")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_MISSING = re.compile(r"n/?a|nan|null|none|unknown|[-?]+|#.*", re.IGNORECASE)
_NOTE = re.compile(r"^(generated|exported|printed|created|source|notes?)\b|: |\.$", re.IGNORECASE)


def header_place(path: Path, lines: Sequence[Line], used: int) -> int:
    """Find the header, in a file that has values in `used` columns."""
    place = next((place for place, (_, cells) in enumerate(lines) if _filled(cells) * 2 > used), 0)
    while _is_title(path, lines[place : place + LINES_TRIED], used):
        place += 1
    number, header = lines[place]
    if _is_data(header, lines[min(place + 1, len(lines) - 1)][1]):
        raise InputError(f"{path}, line {number}: this looks like data. Add a header line with column names.")
    return place


def lines_to_skip(body: Sequence[Line], used: int) -> dict[int, str]:
    """Give the lines under the header that are no data, each with what it is."""
    skipped = dict.fromkeys(_sums(body), "a total")
    if _is_units([cells for _, cells in body[:LINES_TRIED]]):
        skipped[body[0][0]] = "units or a second header"
    for place in reversed(range(len(body))):
        number, cells = body[place]
        is_apart = place > 1 and number - body[place - 1][0] > body[1][0] - body[0][0]
        if number not in skipped and not _is_footer(cells, used, is_apart):
            break
        skipped.setdefault(number, "a total or a note below the rows")
    return dict(sorted(skipped.items()))


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _is_number(cell: str) -> bool:
    return bool(_NOT_A_NAME.fullmatch(cell) or readings_of(cell))


def _holds_numbers(column: Sequence[str]) -> bool:
    return any(column) and all(_is_number(cell) for cell in column if cell)


def _is_title(path: Path, lines: Sequence[Line], used: int) -> bool:
    """A title of several cells has fewer than the line of names under it."""
    if len(lines) < 3:
        return False
    (number, cells), (next_number, names), (third_number, _) = lines[:3]
    # A table's index column is written with no name.
    is_whole = _filled(cells) + (not cells[0]) >= used
    if is_whole or _filled(names) < used or any(_is_number(name) for name in names):
        return False
    columns = zip(*(row for _, row in lines[2:] if len(row) >= used), strict=False)
    is_above_numbers = any(
        _holds_numbers(column) and not _MISSING.fullmatch(name)
        for name, column in zip(names, columns, strict=False)
    )
    if is_above_numbers or next_number - number > third_number - next_number:
        return True
    raise InputError(
        f"{path}, line {number}: this may be a title above the header on line {next_number}, or a header "
        "with too few names. Remove it, or name every column."
    )


def _is_data(header: Sequence[str], below: Sequence[str]) -> bool:
    """Say whether a line has numbers wherever the next does. A header may have years."""
    numbers = [cell for cell in header if _NOT_A_NAME.fullmatch(cell)]
    if len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers)) and not any(map(_YEAR.fullmatch, below)):
        return False
    pairs = [(own, other) for own, other in zip(header, below, strict=False) if own and other]
    return bool(numbers) and all(own in numbers for own, other in pairs if _NOT_A_NAME.fullmatch(other))


def _is_units(rows: Sequence[Sequence[str]]) -> bool:
    """Say whether the first row has words above two or more columns of numbers, and is not a whole record."""
    if len(rows) < 3:
        return False
    above: dict[bool, list[str]] = {True: [], False: []}
    for cell, *below in zip(*rows, strict=False):
        above[_holds_numbers(below)].append(cell)
    words = [cell for cell in above[True] if cell and not _MISSING.fullmatch(cell)]
    if len(above[True]) < 2 or not words or re.search(r"\d", "".join(words)):
        return False
    return not (above[False] and all(above[False])) or all(word[0] in "([" for word in words)


def _is_called_total(cells: Sequence[str]) -> bool:
    label, *others = filter(None, cells)
    return bool(TOTAL.fullmatch(label)) and all(map(_is_number, others))


def _sums(body: Sequence[Line]) -> Iterator[int]:
    """Find the totals in which a number is the sum of all rows above, or of those since the last total."""
    rows: list[list[str]] = []
    since = 0
    for number, cells in body:
        if _is_called_total(cells) and (_adds_up(cells, rows[since:]) or _adds_up(cells, rows)):
            since = len(rows)
            yield number
        else:
            rows.append(cells)


def _adds_up(total: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    for stated, *column in zip(total, *rows, strict=False):
        for mark in MARKS:
            value = read_number(mark, stated)
            if value and value == sum(read_number(mark, cell) or 0 for cell in column):
                return True
    return False


def _is_footer(cells: Sequence[str], used: int, is_apart: bool) -> bool:
    if _is_called_total(cells):
        return _filled(cells) < used
    is_sentence = _filled(cells) == 1 and used > 2 and cells[0].count(" ") > 1
    return is_sentence and (is_apart or len(cells) == 1 or bool(_NOTE.search(cells[0])))
