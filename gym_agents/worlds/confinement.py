"""Keeps the SQL of a Python tool inside its call: in the episode's transaction, on the world's clock."""

import datetime
import math
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

from gym_agents.worlds.spec import Value, WorldSpec

SAVEPOINT_PREFIX = "sa_savepoint_"
"""How SQLAlchemy names the savepoints of `begin_nested`. A tool may use no others."""

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
# These depend on chance, or on the episodes that the same database has served before.
_UNREPEATABLE = ("random", "randomblob", "total_changes")
_TRACKERS = ("note_old", "note_new")
_TIME_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")
_CURRENT = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}
_OR_ROLLBACK = re.compile(r"\b(INSERT|UPDATE)\s+OR\s+ROLLBACK\b", re.IGNORECASE)


class Confinement:
    """Installed once on a database. SQLite itself then asks it about every statement that is prepared."""

    def __init__(self, connection: sqlite3.Connection, spec: WorldSpec) -> None:
        self._tables = {table.name for table in spec.tables}
        self._is_on = False
        self.denied = ""
        """What the last statement that was stopped tried to do."""
        _freeze_clock(connection, spec.today)
        # SQLAlchemy writes `//` and `regexp_match` with these two, and gives them to its own connections.
        connection.create_function("floor", 1, lambda value: None if value is None else math.floor(value))
        connection.create_function("regexp", 2, _matches)
        connection.set_authorizer(self._authorize)

    @contextmanager
    def applied(self) -> Iterator[None]:
        self._is_on, self.denied = True, ""
        try:
            yield
        finally:
            self._is_on = False

    def _authorize(
        self, action: int, first: str | None, second: str | None, _: str | None, trigger: str | None
    ) -> int:
        if not self._is_on or action in _READS or (action in _WRITES and first in self._tables):
            return sqlite3.SQLITE_OK
        if action == sqlite3.SQLITE_FUNCTION:
            if second not in _UNREPEATABLE and (trigger or second not in _TRACKERS):
                return sqlite3.SQLITE_OK
            self.denied = f"call {second}(), since an episode must repeat and be graded by its rows"
        elif action in (sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT):
            if (second or "").startswith(SAVEPOINT_PREFIX):
                return sqlite3.SQLITE_OK
            self.denied = "begin or end a transaction in SQL, since the episode is one"
        else:
            self.denied = "do more than read and write the rows of the world's tables"
        return sqlite3.SQLITE_DENY


class ConfinedCursor(sqlite3.Cursor):
    """Stops `OR ROLLBACK`, the one way to end a transaction that SQLite does not ask about."""

    def execute(self, statement: str, parameters: Any = (), /) -> Self:
        return super().execute(self._checked(statement), parameters)

    def executemany(self, statement: str, parameters: Any, /) -> Self:
        return super().executemany(self._checked(statement), parameters)

    def _checked(self, statement: str) -> str:
        if _OR_ROLLBACK.search(statement) or not self.connection.in_transaction:
            raise sqlite3.OperationalError("a tool may not use OR ROLLBACK, which would undo the episode")
        return statement


def _freeze_clock(connection: sqlite3.Connection, today: datetime.date) -> None:
    """Replace SQL's date functions by ones that read 'now' as the start of the world's day, in no zone."""
    plain = sqlite3.connect(":memory:", check_same_thread=False)

    def evaluate(name: str, *arguments: Value) -> Any:
        layout = list(arguments[:1]) if name == "strftime" else []
        moment, *modifiers = arguments[len(layout) :] or ["now"]
        given = [*layout, today.isoformat() if str(moment).lower() == "now" else moment]
        given += [each for each in modifiers if str(each).lower() not in ("localtime", "utc")]
        return plain.execute(f"SELECT {name}({', '.join('?' * len(given))})", given).fetchone()[0]

    for name in _TIME_FUNCTIONS:
        connection.create_function(name, -1, partial(evaluate, name), deterministic=True)
    for keyword, name in _CURRENT.items():
        connection.create_function(keyword, 0, partial(evaluate, name), deterministic=True)


def _matches(pattern: str, text: str | None) -> bool | None:
    return None if text is None else re.search(pattern, text) is not None
