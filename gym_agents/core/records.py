"""Reads users' JSONL, JSON and Parquet files a record at a time, and places records in splits."""

import importlib
import itertools
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from gym_agents.core.errors import InputError, require_extra
from gym_agents.core.hashing import split_by_content

MAX_JSON_CHARACTERS = 2**27

_SUFFIXES = (".jsonl", ".json", ".parquet")
_HELD_OUT = ("test", "dev", "val", "eval", "holdout", "held")
_NAMED_FOR_A_SPLIT = re.compile(
    r"(train|test|dev|validation|valid|val)(ing|elopment)?(?![a-z])(?!_(tables|tied))"
)
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Record:
    path: Path
    position: str
    fields: dict[str, Any]
    """By name in lower case."""

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, {self.position}: {cause}")

    def get(self, *names: str) -> Any:
        """Give the first of these fields that has a value. `a.b` is the field `b` of the field `a`."""
        for name in names:
            value: Any = self.fields
            for part in name.split("."):
                value = value.get(part) if isinstance(value, dict) else None
            if value is not None:
                return value
        return None

    def missing(self, name: str) -> InputError:
        found = ", ".join(list(self.fields)[:12]) or "none"
        return self.error(f"the field {name!r} is missing. The fields here are: {found}.")

    def text(self, *names: str, default: str | None = None) -> str:
        """Give a field as text. Without a default it must be there, and not blank."""
        value = self.get(*names)
        if value is None and default is None:
            raise self.missing(names[0])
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


def read_records(path: Path) -> Iterator[Record]:
    """The content tells the format. JSONL and Parquet are streamed, and a JSON list is read whole."""
    try:
        with path.open("rb") as raw:
            mark = raw.read(4)
        if mark == b"PAR1":
            yield from _parquet(path)
        elif mark[:2] in (b"\x1f\x8b", b"PK"):
            raise InputError(f"{path} is compressed. Unpack it first.")
        else:
            encoding = "utf-16" if mark[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
            with path.open(encoding=encoding, errors="surrogateescape") as file:
                yield from _json(path, file)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is damaged, or is not text. Save it as UTF-8.") from None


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
        raise InputError(f"{location} has no JSONL, JSON or Parquet file named train, dev or test.")
    return files


def splits_of(labels: Sequence[str], contents: Sequence[object]) -> list[set[str]]:
    """Name each record's splits: its own label, and `train` or `test`. Its content decides if no label does.

    Content that is anywhere in `test` is nowhere in `train`.
    """
    sides = [
        "test" if label.startswith(_HELD_OUT) else "train" if label else split_by_content(content)
        for label, content in zip(labels, contents, strict=True)
    ]
    tested = {content for content, side in zip(contents, sides, strict=True) if side == "test"}
    return [
        {label, side} - ({"", "train"} if content in tested else {""})
        for label, side, content in zip(labels, sides, contents, strict=True)
    ]


def _json(path: Path, file: IO[str]) -> Iterator[Record]:
    is_first = True
    for number, line in enumerate(iter(lambda: file.readline(MAX_JSON_CHARACTERS + 1), ""), 1):
        if not line.strip("\ufeff\x1a \t\n\xa0"):
            continue
        if is_first and line.lstrip().startswith("["):
            items = _decoded(path, line + file.read(MAX_JSON_CHARACTERS), number)
            for place, item in enumerate(items, 1):
                yield _record(path, f"item {place}", item)
            return
        is_first = False
        yield _record(path, f"line {number}", _decoded(path, line.lstrip("\ufeff").rstrip(), number))


def _decoded(path: Path, text: str, first_line: int) -> Any:
    if len(text) > MAX_JSON_CHARACTERS:
        raise InputError(
            f"{path}, line {first_line}: one JSON value may have {MAX_JSON_CHARACTERS:,} characters. "
            "Save the file as JSONL, with one record a line."
        )
    if not text.isascii() and (found := _UNDECODED.search(text)):
        line = first_line + text.count("\n", 0, found.start())
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")
    try:
        # A number such as 1.50 is an answer or an id, so it keeps its spelling.
        return json.loads(text, parse_float=str, strict=False)
    except (ValueError, RecursionError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "a value is too large")
        raise InputError(
            f"{path}, line {first_line + line - 1}: this is not valid JSON ({cause}). "
            "Give one object a line, or one list of objects."
        ) from None


def _parquet(path: Path) -> Iterator[Record]:
    require_extra("parquet", "pyarrow")
    arrow, parquet = importlib.import_module("pyarrow"), importlib.import_module("pyarrow.parquet")
    try:
        with parquet.ParquetFile(path) as file:
            rows = itertools.chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(2000))
            for number, row in enumerate(rows, 1):
                yield _record(path, f"row {number}", row)
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {str(error)[:200]}") from None


def _record(path: Path, position: str, value: object) -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{path}, {position}: a record must be a JSON object, not {value!r:.60}.")
    record = Record(path, position, {name.strip().lower(): each for name, each in value.items()})
    if len(record.fields) < len(value):
        raise record.error("two fields have names that differ only in case or spaces.")
    return record
