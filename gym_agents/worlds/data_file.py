"""Reads a world's `data.sqlite`, which may be damaged or may hold more than rows."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import Table, WorldSpec

# The file's mark, its page size and its number of pages.
_SQLITE_HEADER = struct.Struct(">16sH10xI")


def read_image(spec: WorldSpec, folder: Path) -> bytes:
    """Copy only rows, into tables made from the spec, so that triggers and views in the file never run."""
    require_whole_database(path := folder / "data.sqlite")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as stored:
            image = build_image(spec, {table.name: stored_rows(stored, table) for table in spec.tables})
        require_whole_references(image)
    except (sqlite3.Error, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    return image


def require_whole_references(image: bytes) -> None:
    """Raise `ValueError` if a row refers to one that does not exist."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(image)
        for table, row_id, target, number in database.execute("PRAGMA foreign_key_check"):
            links = database.execute(
                'SELECT "from" FROM pragma_foreign_key_list(?) WHERE id = ?', [table, number]
            )
            names = [name for (name,) in links]
            columns = ", ".join(f'"{name}"' for name in names)
            values = database.execute(
                f'SELECT {columns} FROM "{table}" WHERE _rowid_ = ?', [row_id]
            ).fetchone()
            cells = " and ".join(f"{name} {value!r}" for name, value in zip(names, values, strict=True))
            raise ValueError(f"a row of {table} has {cells}, but {target} has no such row")


def stored_rows(stored: sqlite3.Connection, table: Table) -> Iterator[Any]:
    kind = stored.execute("SELECT type FROM sqlite_master WHERE name = ?", [table.name]).fetchone()
    if kind != ("table",):
        raise ValueError(f"it has no table {table.name}")
    names = [column.name for column in table.columns]
    columns = ", ".join(f'"{table.name}"."{name}"' for name in names)
    return (
        dict(zip(names, row, strict=True)) for row in stored.execute(f'SELECT {columns} FROM "{table.name}"')
    )


def require_whole_database(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with path.open("rb") as file:
            header = file.read(_SQLITE_HEADER.size).ljust(_SQLITE_HEADER.size, b"\0")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    mark, page_size, pages = _SQLITE_HEADER.unpack(header)
    if mark != b"SQLite format 3\0":
        raise InputError(f"{path} is damaged: it is not a SQLite file.")
    if (size := path.stat().st_size) < page_size * pages:
        raise InputError(f"{path} is damaged: it is cut short, at {size} of {page_size * pages} bytes.")
    log = path.with_name(f"{path.name}-wal")
    if log.is_file() and log.stat().st_size:
        raise InputError(f"{path} has edits that are still in {log.name}. Close the program that made them.")
