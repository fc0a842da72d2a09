"""Gives a CSV file's columns their types. A spelling with two readings is an error, never a guess."""

import datetime
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any

from gym_agents.core.decimals import CURRENCY, marks_in_use, read_number, two_readings
from gym_agents.core.errors import InputError
from gym_agents.core.sheets import Sheet
from gym_agents.synthesis.from_db.naming import spoken

Typed = tuple[str, list[Any]]
"""A column's SQL type, and its values."""

_NULL = {"", "NULL", r"\N"}
_NO_NUMBER = {*_NULL, "null", "N/A", "n/a", "NA", "#N/A", "NaN", "nan", "None", "-", "\N{EN DASH}"}
_NO_NUMBER |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"}
_TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0}
_CODE = re.compile(r"\b(zip|postal|postcode|plz|phone|telephone|tel|fax|mobile|isbn|iban|version)\b")
_DATED = re.compile(r"\b(date|since|until|birthday)$")
_CLOCK = r"(?:[ T](\d{1,2}):(\d\d)(?::(\d\d))?(?:\.0+)?)?"
_DAY = re.compile(rf"(\d{{1,4}})([-./])(\d{{1,2}})\2(\d{{1,4}}){_CLOCK}")
_NAMED_MONTHS = ("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")


def _moment(day_first: bool, cell: str) -> datetime.datetime | None:
    if found := _DAY.fullmatch(cell):
        first, mark, second, third, *clock = found.groups()
        if len(first) == 4:
            parts = [first, second, third]
        elif len(third) == 4:
            parts = [third, second, first] if day_first or mark == "." else [third, first, second]
        else:
            return None
        year, month, day, hour, minute, seconds = (int(part or 0) for part in (*parts, *clock))
        with suppress(ValueError):
            return datetime.datetime(year, month, day, hour, minute, seconds)
    for form in _NAMED_MONTHS if re.search(r"[ -]\d{4}$", cell) else ():
        with suppress(ValueError):
            return datetime.datetime.strptime(cell, form)
    return None


_READERS: dict[str, Callable[[str], Any]] = {
    ".": partial(read_number, "."),
    ",": partial(read_number, ","),
    "day": partial(_moment, True),
    "month": partial(_moment, False),
}


def typed_columns(sheet: Sheet, left_out: list[str]) -> dict[str, Typed]:
    """A column that reads two ways follows the file's other columns, if they show one habit."""
    readings = {name: _readings(name, cells) for name, cells in sheet.cells.items()}
    habits = {next(iter(ways)) for ways in readings.values() if len(ways) == 1}
    habits |= marks_in_use(readings.values(), sheet.delimiter)
    columns = {}
    for name, cells in sheet.cells.items():
        ways = readings[name]
        if not ways:
            columns[name] = _truth_or_text(cells)
            left_out += _stray_text(sheet, name)
            continue
        first, last = list(ways.values())[0], list(ways.values())[-1]  # noqa: RUF015
        if first != last:
            if len(usual := habits & ways.keys()) != 1:
                raise _two_readings(sheet, name, first, last)
            first = ways[usual.pop()]
        columns[name] = _typed([first.get(cell) for cell in cells], any(map(CURRENCY.search, first)))
        if columns[name][0] == "INTEGER" and _DATED.search(spoken(name)):
            left_out.append(f"the dates of {name} in {sheet.path.name} (kept as the numbers that it holds)")
    return columns


def _readings(name: str, cells: list[str]) -> dict[str, dict[str, Any]]:
    """Give each way in which all of a column's cells can be read, with what they then mean."""
    distinct, ways = [cell for cell in dict.fromkeys(cells) if cell not in _NO_NUMBER], {}
    for way, read in _READERS.items() if distinct and not _CODE.search(spoken(name)) else ():
        meanings = {}
        for cell in distinct:
            if (value := read(cell)) is None:
                break
            meanings[cell] = value
        else:
            ways[way] = meanings
    return ways


def _typed(values: list[Any], is_money: bool) -> Typed:
    present = [value for value in values if value is not None]
    if isinstance(present[0], datetime.datetime):
        if all(value.time() == datetime.time() for value in present):
            return "DATE", [value and str(value.date()) for value in values]
        return "TIMESTAMP", [value and str(value) for value in values]
    decimals = max(-value.as_tuple().exponent for value in present)
    # A program that holds whole numbers as floats writes 7.0.
    if decimals < 2 and not is_money and all(value == int(value) and abs(value) < 2**63 for value in present):
        return "INTEGER", [None if value is None else int(value) for value in values]
    kind = "DECIMAL(15, 2)" if is_money and decimals <= 2 else "DECIMAL"
    return kind, [None if value is None else float(value) for value in values]


def _truth_or_text(cells: list[str]) -> Typed:
    present = {cell.lower() for cell in cells if cell not in _NULL}
    if present and present <= _TRUTH.keys():
        return "BOOLEAN", [_TRUTH.get(cell.lower()) for cell in cells]
    return "TEXT", [None if cell in _NULL else cell for cell in cells]


def _stray_text(sheet: Sheet, name: str) -> list[str]:
    """Say so if a column is text only because of a few cells, or because its spellings are mixed."""
    cells = [cell for cell in sheet.cells[name] if cell not in _NO_NUMBER][:1000]
    readable = sum(any(read(cell) is not None for read in _READERS.values()) for cell in cells)
    is_code = _CODE.search(spoken(name)) or any(re.fullmatch(r"0\d+", cell) for cell in cells)
    if is_code or readable <= len(cells) / 2:
        return []
    return [f"the type of {name} in {sheet.path.name} (kept as text: not all its cells read the same way)"]


def _two_readings(sheet: Sheet, name: str, first: Mapping[str, Any], last: Mapping[str, Any]) -> InputError:
    cell = next(cell for cell in first if first[cell] != last[cell])
    line = sheet.lines[sheet.cells[name].index(cell)]
    if isinstance(first[cell], Decimal):
        return InputError(f"{sheet.path}, line {line}: {two_readings(name, cell)}")
    one, other = (str(way[cell]).removesuffix(" 00:00:00") for way in (first, last))
    return InputError(
        f"{sheet.path}, line {line}: {name} {cell!r} may be {one} or {other}. Write dates as 2025-01-31."
    )
