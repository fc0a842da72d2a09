"""Reads users' CSV, JSONL, JSON and Parquet files a record at a time, and places records in splits."""

import ast
import functools
import importlib
import itertools
import json
import logging
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from gym_agents.core.decoding import open_bytes, open_text
from gym_agents.core.errors import InputError, require_extra
from gym_agents.core.hashing import split_by_content
from gym_agents.core.json_values import read_values
from gym_agents.core.notes import warn_once
from gym_agents.core.sheets import SHEET_SUFFIXES, read_sheet

_SUFFIXES = (*SHEET_SUFFIXES, ".jsonl", ".ndjson", ".json", ".parquet")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_HELD_OUT = ("test", "dev", "val", "eval", "holdout", "held")
_NAMED_FOR_A_SPLIT = re.compile(
    r"(train|test|dev|validation|valid|val)(ing|elopment)?(?![a-z])(?!_(tables|tied))"
)
_QUOTED = "|".join(rf"{quote}(?:[^{quote}\\\n]|\\.)*{quote}" for quote in "'\"")


@dataclass(frozen=True, slots=True)
class Record:
    path: Path
    position: str
    fields: dict[str, Any]
    """By `field_name`."""
    delimiter: str = ""
    """That of a CSV file, where every value is text."""

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, {self.position}: {cause}")

    def get(self, *names: str) -> Any:
        """Give the first of these fields that has a value. `a.b` is the field `b` of the field `a`."""
        for name in names:
            value: Any = self.fields
            for part in name.split("."):
                if not isinstance(value, dict):
                    value = None
                elif part in value or value is self.fields:
                    value = value.get(part)
                else:
                    value = next((each for key, each in value.items() if field_name(key) == part), None)
            if value is not None:
                return value
        return None

    def missing(self, name: str) -> InputError:
        found = ", ".join(name[:40] for name in list(self.fields)[:12]) or "none"
        return self.error(f"the field {name!r} is missing. The fields here are: {found}.")

    def text(self, *names: str, default: str | None = None) -> str:
        """Give a field as text. Without a default it must be there, and not blank."""
        value = self.get(*names)
        if value is None and default is None:
            present = [name for name in names if name in self.fields]
            raise self.error(f"the field {present[0]!r} is empty.") if present else self.missing(names[0])
        text = default if value is None else self.as_text(value, names[0])
        if not text and default is None:
            raise self.error(f"the field {names[0]!r} is empty.")
        return text or ""

    def as_text(self, value: object, name: str) -> str:
        is_fraction = isinstance(value, float | Decimal) and math.isfinite(value)
        if type(value) not in (str, int) and not is_fraction:
            raise self.error(f"the field {name!r} must hold text, not {value!r:.60}.")
        if isinstance(value, float) and value.is_integer():
            value = int(value)  # Parquet holds 7 as 7.0 in a column that also has fractions or gaps.
        # JSON can spell half of a surrogate pair, which SQLite cannot store.
        return str(value).strip().encode("utf-8", "replace").decode()


@functools.lru_cache(1024)
def field_name(written: str) -> str:
    """`Correct Answer` and `correctAnswer` are `correct_answer`."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]+$)", "_", unicodedata.normalize("NFC", written))
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def record_of(path: Path, position: str, value: object, delimiter: str = "") -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{path}, {position}: this must be a JSON object, not {value!r:.60}.")
    record = Record(path, position, {field_name(name): each for name, each in value.items()}, delimiter)
    if len(record.fields) < len(value):
        [(name, _)] = Counter(map(field_name, value)).most_common(1)
        raise record.error(f"two fields are named {name!r:.60}, but for case or spaces. Rename one.")
    return record


def read_records(path: Path) -> Iterator[Record]:
    """A CSV file is known by its name, and read whole. The others are known by content, and streamed."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a spreadsheet. Save it as CSV.")
    with open_bytes(path) as file:
        is_parquet = file.read(4) == b"PAR1"
    if is_parquet:
        yield from _parquet(path)
    elif _is_sheet(path):
        yield from _sheet(path)
    else:
        for position, value in read_values(path):
            yield record_of(path, position, value)


def listed(value: object) -> list[Any]:
    """A cell holds a list as JSON, as Python or numpy prints it, or with `|` between its items."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if value.startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(value, parse_float=str))
        if re.fullmatch(rf"\[\s*(?:(?:{_QUOTED})[,\s]*)+\]", value):
            with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError):
                return [ast.literal_eval(each) for each in re.findall(_QUOTED, value)]
    return value.split("|")


def stamp_of(path: Path) -> tuple[Path, int, int]:
    """Identify a file as it is now, so that what was made from it can be kept until it changes."""
    try:
        status = path.stat()
    except (FileNotFoundError, ValueError):
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return path.resolve(), status.st_size, status.st_mtime_ns


def files_by_split(location: Path) -> list[tuple[Path, str]]:
    """Give a lone file with no split, or a folder's files with the split that each one's name begins with."""
    if not location.is_dir():
        return [(location, "")]
    files = [
        (path, found[1])
        for path in sorted(location.iterdir())
        if path.suffix.lower() in _SUFFIXES and (found := _NAMED_FOR_A_SPLIT.match(path.name.lower()))
    ]
    if not files:
        raise InputError(f"{location} has no CSV, JSONL, JSON or Parquet file named train, dev or test.")
    return files


def splits_of(labels: Sequence[str], contents: Sequence[object]) -> list[set[str]]:
    """Name each record's splits: its own label, and `train` or `test`. Its content decides if no label does.

    Content that is anywhere in `test` is nowhere in `train`.
    """
    sides = [
        "test" if label.startswith(_HELD_OUT) else "train" if label else split_by_content(content)
        for label, content in zip(labels, contents, strict=True)
    ]
    for label in sorted(set(labels)):
        if label and not label.startswith(("train", *_HELD_OUT)):
            warn_once(f"The split {label!r:.40} is part of train. To hold it out, begin its name with test.")
    tested = {content for content, side in zip(contents, sides, strict=True) if side == "test"}
    return [
        {label, side} - ({"", "train"} if content in tested else {""})
        for label, side, content in zip(labels, sides, contents, strict=True)
    ]


def _is_sheet(path: Path) -> bool:
    """A spreadsheet saves tabs under the name `.txt`, and people save JSON under it."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in SHEET_SUFFIXES
    with open_text(path) as file:
        return not file.read(1000).lstrip().startswith(("{", "["))


def _sheet(path: Path) -> Iterator[Record]:
    left_out: list[str] = []
    sheet = read_sheet(path, left_out)
    for note in left_out:
        logging.getLogger(__name__).warning("Left out %s.", note)
    for line, *cells in zip(sheet.lines, *sheet.cells.values(), strict=True):
        values = {name: cell or None for name, cell in zip(sheet.cells, cells, strict=True)}
        yield record_of(path, f"line {line}", values, sheet.delimiter)


def _parquet(path: Path) -> Iterator[Record]:
    require_extra("parquet", "pyarrow")
    arrow, parquet = importlib.import_module("pyarrow"), importlib.import_module("pyarrow.parquet")
    try:
        with parquet.ParquetFile(path) as file:
            rows = itertools.chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(2000))
            for number, row in enumerate(rows, 1):
                yield record_of(path, f"row {number}", row)
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {str(error)[:200]}") from None
