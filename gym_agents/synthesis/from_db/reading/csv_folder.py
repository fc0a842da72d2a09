"""Loads CSV files as tables, and infers their keys and references from names and values."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.sheets import MAX_SHEET_MB, SHEET_SUFFIXES, read_sheet
from gym_agents.synthesis.from_db.naming import singular, spoken
from gym_agents.synthesis.from_db.reading.catalog import ForeignKey, Opened, quoted, require_small
from gym_agents.synthesis.from_db.reading.csv_values import Typed, typed_columns
from gym_agents.synthesis.from_db.reading.sqlite_file import reading

_Columns = dict[str, Typed]
_ID = re.compile(r"[ -]?(\b(id|no|number|code|key|ref|sku)|nr|nummer|#)\.?$")
_SUPERIOR = re.compile(r"(manager|parent|boss|supervisor|reports to)( id)?")
_SHARE_FOUND = 0.9


@contextmanager
def open_csv(path: Path) -> Iterator[Opened]:
    files = [
        each
        for each in (sorted(path.iterdir()) if path.is_dir() else [path])
        if each.is_file() and not each.name.startswith((".", "~$"))
    ]
    sheets = [each for each in files if each.suffix.lower() in SHEET_SUFFIXES]
    if not sheets:
        raise InputError(f"{path} holds no CSV files. For a database or a script in it, give that file.")
    require_small(path, sheets, MAX_SHEET_MB)
    left_out = [f"file {each.name} (not CSV)" for each in files if each not in sheets]
    tables: dict[str, _Columns] = {}
    for each, name in zip(sheets, _table_names([each.stem for each in sheets]), strict=True):
        if name.lower() in map(str.lower, tables):
            raise InputError(f"Two files in {path} would both be the table {name}. Rename one.")
        tables[name] = typed_columns(read_sheet(each, left_out), left_out)
    keys = {name: _own_key(name, tables) for name in tables}
    with closing(sqlite3.connect(":memory:")) as database:
        for name, columns in tables.items():
            links = [link for column in columns if (link := _reference(name, column, tables, keys))]
            left_out += [
                f"a reference for {name}.{column} (no file's key fits it)"
                for column in columns
                if spoken(column).endswith(" id") or spoken(column) in {*map(_noun, tables)} - {_noun(name)}
                if column != keys[name]
                if all(link.columns != (column,) for link in links)
            ]
            try:
                _load(database, name, columns, keys[name], links)
            except sqlite3.Error as error:
                raise InputError(f"The table {name} of {path} cannot be loaded: {error}.") from None
        with reading(database, path) as connection:
            yield Opened(connection, left_out=left_out)


def _table_names(stems: list[str]) -> list[str]:
    """Google Sheets saves each sheet of a workbook as `Workbook - Sheet.csv`."""
    books, _, names = zip(*(stem.rpartition(" - ") for stem in stems), strict=True)
    is_named = all(name.strip() and not re.fullmatch(r"(Sheet)? ?\d+", name) for name in names)
    return list(names) if len(stems) > 1 and len(set(books)) == 1 and is_named else stems


def _noun(table: str) -> str:
    return singular(spoken(table.replace("-", " ")))


def _own_key(table: str, tables: dict[str, _Columns]) -> str | None:
    """Find a column of distinct values that is named as this table's id, or is an id and comes first."""
    others = {_noun(name) for name in tables} - {_noun(table)}
    for place, (name, (kind, values)) in enumerate(tables[table].items()):
        words = spoken(name)
        stem = _ID.sub("", words)
        is_own = words in ("id", f"{_noun(table)}id") or (stem != words and stem == _noun(table))
        is_first = place == 0 and stem != words and stem not in others
        if (is_own or is_first) and kind in ("INTEGER", "TEXT") and _is_distinct(values):
            return name
    return None


def _reference(
    table: str, column: str, tables: dict[str, _Columns], keys: dict[str, str | None]
) -> ForeignKey | None:
    """The name must point at the other table, and nearly all the values must be found there."""
    words = spoken(column)
    stem, values = _ID.sub("", words), {str(each) for each in tables[table][column][1] if each is not None}
    for parent, columns in tables.items() if values and column != keys[table] else ():
        noun, key = _noun(parent), keys[parent]
        is_named = stem in (noun, f"{noun}id") or stem.endswith(f" {noun}")
        if parent == table:
            targets = [key] if key and (_SUPERIOR.fullmatch(words) or (is_named and stem != noun)) else []
        elif is_named:
            texts = [name for name, (kind, _) in columns.items() if kind == "TEXT"]
            targets = [*([key] if key else []), *texts]
        else:
            targets = [key] if key and stem and words == spoken(key) else []
        for target in targets:
            known = columns[target][1]
            if _is_distinct(known) and len(values & set(map(str, known))) >= _SHARE_FOUND * len(values):
                return ForeignKey((column,), parent, (target,))
    return None


def _is_distinct(values: list[Any]) -> bool:
    return None not in values and len(set(values)) == len(values)


def _load(
    database: sqlite3.Connection, name: str, columns: _Columns, key: str | None, links: list[ForeignKey]
) -> None:
    parts = [
        f"{quoted(column)} {kind}{'' if None in values else ' NOT NULL'}"
        for column, (kind, values) in columns.items()
    ]
    pair = [link.columns[0] for link in links[:2]]
    pairs = list(zip(*(columns[column][1] for column in pair), strict=True))
    if key:
        parts.append(f"PRIMARY KEY ({quoted(key)})")
    elif len(pair) == 2 and _is_distinct(pairs) and not any(None in each for each in pairs):
        parts.append(f"PRIMARY KEY ({', '.join(map(quoted, pair))})")
    parts += [
        f"FOREIGN KEY ({quoted(link.columns[0])}) REFERENCES {quoted(link.table)} ({quoted(link.targets[0])})"
        for link in links
    ]
    database.execute(f"CREATE TABLE {quoted(name)} ({', '.join(parts)})")
    rows = zip(*(values for _, values in columns.values()), strict=True)
    database.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})", rows)
    database.commit()
