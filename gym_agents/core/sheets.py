"""Cuts a CSV file into named columns, as a spreadsheet or a person saved it."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gym_agents.core.decoding import read_exported
from gym_agents.core.errors import InputError
from gym_agents.core.sheet_rows import LINES_TRIED, Line, header_place, lines_to_skip

SHEET_SUFFIXES = (".csv", ".tsv")
MAX_SHEET_MB = 64
MAX_COLUMNS = 2000
MAX_LINE_CHARACTERS = 2**20

_DELIMITERS = "\t;|,"


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    delimiter: str
    cells: dict[str, list[str]]
    """By column."""
    lines: list[int]
    """Where each row is in the file."""


def read_sheet(path: Path, left_out: list[str]) -> Sheet:
    text = read_exported(path, MAX_SHEET_MB)
    stated = re.match(r'"?sep=([^"\n])"?[,;\t]*(?=\n)', text)
    text = text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else max(_DELIMITERS, key=lambda each: _fit(path, text, each))
    lines = _lines(path, text, delimiter)
    if not lines:
        raise InputError(f"{path} is empty. It needs a header line.")
    width = _usual_width(lines)
    used = len({place for _, cells in lines for place in itertools.compress(range(width), cells)})
    start = header_place(path, lines, used)
    number, header = lines[start]
    body = [(line, cells) for line, cells in lines[start + 1 :] if cells != header]
    skipped = {line: "above the header" for line, _ in lines[:start]} | lines_to_skip(body, used)
    left_out += [f"line {line} of {path.name} ({what})" for line, what in skipped.items()]
    body = [(line, cells) for line, cells in body if line not in skipped]
    last = max(place for place, name in enumerate(header, 1) if name)
    for line, cells in body:
        if len(cells) < last or any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: there are {len(cells)} values, and the header on line {number} has "
                f"{len(header)}. Put quotes around a value that holds {delimiter!r}."
            )
    return Sheet(path, delimiter, _by_column(path, lines[start], body), [line for line, _ in body])


def _lines(path: Path, text: str, delimiter: str, most: int | None = None) -> list[Line]:
    reader = csv.reader(_bounded(path, text), delimiter=delimiter, skipinitialspace=True, strict=True)
    lines, number = [], 1
    try:
        for cells in itertools.islice(reader, most):
            if any(stripped := [cell.strip() for cell in cells]):
                lines.append((number, stripped))
            if most is None and any(stripped[MAX_COLUMNS:]):
                raise InputError(f"{path}, line {number}: a file may have {MAX_COLUMNS:,} columns.")
            number = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quote is out of place ({error})"
        if "field limit" in str(error):
            most_characters = csv.field_size_limit()
            cause = f"a cell has over {most_characters:,} characters, which is the limit, or a quote is open"
        if most is None:
            raise InputError(f"{path}, line {number}: {cause}.") from None
    return lines


def _bounded(path: Path, text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"{path}, line {number}: a line may have {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _fit(path: Path, text: str, delimiter: str) -> tuple[int, int]:
    """Count the lines that a delimiter cuts alike. A decimal comma does not cut the header."""
    lines = _lines(path, text[:MAX_LINE_CHARACTERS], delimiter, LINES_TRIED)
    width = _usual_width(lines) if lines else 1
    return sum(len(cells) == width > 1 for _, cells in lines), width


def _usual_width(lines: list[Line]) -> int:
    widths = Counter(len(cells) for _, cells in lines)
    return max(widths, key=lambda width: (widths[width], width))


def _by_column(path: Path, header: Line, body: list[Line]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for place, written in enumerate(header[1][:MAX_COLUMNS]):
        values = [cells[place] if place < len(cells) else "" for _, cells in body]
        name = " ".join(written.split()) or f"column {place + 1}"
        if name.lower() in map(str.lower, columns):
            raise InputError(f"{path}, line {header[0]}: two columns are named {name!r}. Rename one.")
        if written or any(values):
            columns[name] = values
    return columns
