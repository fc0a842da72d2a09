"""Runs a SQL script in a private database in memory, which can reach no file."""

import itertools
import random
import re
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from gym_agents.core.decoding import read_exported
from gym_agents.core.errors import InputError
from gym_agents.synthesis.from_db.reading.catalog import TODAY, Opened, require_small
from gym_agents.synthesis.from_db.reading.dumps import Dump
from gym_agents.synthesis.from_db.reading.sqlite_file import reading
from gym_agents.synthesis.from_db.reading.statements import (
    ScriptError,
    Statement,
    dialect_of,
    split_statements,
)

MAX_SCRIPT_MB = 64
MAX_SECONDS = 60
MAX_DATABASE_MB = 256

_PAGES_PER_MB = 256
_LONGEST_VALUE = 2**26
_NO_EFFECT = re.compile(r"(SELECT|PRAGMA|ANALYZE|VACUUM\s*$|INSERT INTO sqlite_stat)", re.IGNORECASE)
_VIRTUAL = re.compile(r"INSERT INTO sqlite_(?:master|schema)\b.*?'table','([^']*)'", re.IGNORECASE)
_ADVICE = "Load it into a database, and give that as the source"


@contextmanager
def open_script(path: Path) -> Iterator[Opened]:
    require_small(path, [path], MAX_SCRIPT_MB)
    script = read_exported(path, MAX_SCRIPT_MB)
    dialect, deadline = dialect_of(script), time.monotonic() + MAX_SECONDS
    dump, left_out = Dump(dialect), list[str]()
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        statements = split_statements(script, dialect)
        try:
            _run(
                database,
                statements if dialect == "sqlite" else dump.translate(statements),
                deadline,
                left_out,
            )
        except ScriptError as error:
            raise InputError(f"{path}, {error}.") from None
        with reading(database, path) as connection:
            yield Opened(connection, dialect, dump.checks, left_out + dump.left_out)


def _run(
    database: sqlite3.Connection, statements: Iterable[Statement], deadline: float, left_out: list[str]
) -> None:
    database.execute("PRAGMA temp_store = MEMORY")
    for schema in ("main", "temp"):
        database.execute(f"PRAGMA {schema}.max_page_count = {MAX_DATABASE_MB * _PAGES_PER_MB}")
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    serial = itertools.count()
    database.create_function("next_uuid", 0, lambda: str(uuid.uuid5(uuid.NAMESPACE_OID, str(next(serial)))))
    _freeze_clock_and_chance(database)
    database.set_authorizer(_authorize)
    database.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
    for statement in statements:
        try:
            if time.monotonic() > deadline:
                raise sqlite3.OperationalError("interrupted")
            if virtual := _VIRTUAL.match(statement.text):
                left_out.append(f"virtual table {virtual.group(1)}")
            elif statement.rows is not None:
                database.executemany(statement.text, statement.rows)
            elif not _NO_EFFECT.match(statement.text):
                database.execute(statement.text).close()
        except (sqlite3.Error, ValueError, MemoryError) as error:
            raise ScriptError(statement.line, _cause(error)) from None
    database.set_authorizer(None)
    database.set_progress_handler(None, 0)
    database.commit()


def _freeze_clock_and_chance(database: sqlite3.Connection) -> None:
    """Defaults and triggers must give the same rows on every run."""
    rng = random.Random(0)
    database.create_function("random", 0, lambda: rng.getrandbits(64) - 2**63)
    database.create_function("current_date", 0, lambda: str(TODAY))
    database.create_function("current_time", 0, lambda: "00:00:00")
    database.create_function("current_timestamp", 0, lambda: f"{TODAY} 00:00:00")
    for name in ("date", "time", "datetime", "julianday", "strftime"):
        database.create_function(name, -1, partial(_without_now, name), deterministic=True)


def _without_now(function: str, *arguments: Any) -> Any:
    values = [str(TODAY) if str(each).lower() == "now" else each for each in arguments] or [str(TODAY)]
    with closing(sqlite3.connect(":memory:")) as plain:
        return plain.execute(f"SELECT {function}({', '.join('?' * len(values))})", values).fetchone()[0]


def _authorize(action: int, *_: str | None) -> int:
    if action == sqlite3.SQLITE_ATTACH:
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_IGNORE if action == sqlite3.SQLITE_PRAGMA else sqlite3.SQLITE_OK


def _cause(error: Exception) -> str:
    cause = str(error)
    if cause == "interrupted":
        return f"the script runs for more than {MAX_SECONDS} seconds, which is the limit. {_ADVICE}"
    if "is full" in cause or isinstance(error, MemoryError):
        return f"the script makes more than {MAX_DATABASE_MB} MB of data, which is the limit. {_ADVICE}"
    if "authoriz" in cause or "attached databases" in cause:
        return "a script may not open or write other files"
    if "syntax error" in cause:
        return f"{cause[:200]}. Scripts are read as SQLite's, PostgreSQL's or MySQL's SQL"
    return cause[:200]
