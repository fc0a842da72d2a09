"""One episode's private database. Resetting and grading cost as much as its writes, whatever its size."""

import sqlite3
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial

from gym_agents.worlds.changes import Change
from gym_agents.worlds.confinement import Confinement
from gym_agents.worlds.spec import Table, Value, WorldSpec

_Row = tuple[Value, ...]
# A cached statement is not authorised again, so these must differ from any text that a Python tool may send.
_BEGIN, _ROLLBACK = "BEGIN /* the episode */", "ROLLBACK /* the episode */"
_CALL = "one_call_of_the_episode"


class Database:
    """An in-memory copy of a world. An episode is one transaction, so a reset is a rollback.

    Triggers note each row as it was when first touched, so no table is ever scanned for changes.
    """

    def __init__(self, spec: WorldSpec, image: bytes) -> None:
        self.spec = spec
        self._before: dict[tuple[int, _Row], _Row | None] = {}
        self._touched: dict[tuple[int, _Row], None] = {}
        """The rows to read again, since they were written after `_changes` was last brought up to date."""
        self._changes: dict[tuple[int, _Row], Change | None] = {}
        self._reads = [f'SELECT * FROM "{table.name}" WHERE {_matching(table.key)}' for table in spec.tables]
        self.connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False, cached_statements=512
        )
        self.connection.deserialize(image)
        # The garbage collector cannot see into SQLite, so a bound method here would keep both alive for good.
        database = weakref.proxy(self)
        self.connection.create_function("note_old", -1, partial(Database._note_old, database))
        self.connection.create_function("note_new", -1, partial(Database._note_new, database))
        triggers = "".join(_triggers(number, table) for number, table in enumerate(spec.tables))
        # Without recursive triggers, a row that INSERT OR REPLACE deletes would go unnoted.
        settings = "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA recursive_triggers = ON;"
        self.connection.executescript(f"{settings} {triggers} BEGIN;")

    @cached_property
    def confinement(self) -> Confinement:
        """Made when a Python tool first needs it, so that other worlds do not pay for it."""
        return Confinement(self.connection, self.spec)

    def reset(self, setup: Sequence[Change] = ()) -> None:
        """Go back to the world's own rows, with a task's `setup` applied."""
        if self.connection.in_transaction:
            self.connection.execute(_ROLLBACK)
        self.connection.execute(_BEGIN)
        for change in setup:
            self.apply(change)
        for noted in (self._before, self._touched, self._changes):
            noted.clear()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        self.connection.execute(f"SAVEPOINT {_CALL}")
        try:
            yield
        except BaseException:
            self.connection.execute(f"ROLLBACK TO {_CALL}")
            self._touched = dict.fromkeys(self._before)
            raise
        finally:
            self.connection.execute(f"RELEASE {_CALL}")

    def changes(self) -> list[Change]:
        """List the rows that differ from the start. A row that was changed and changed back does not."""
        for number, key in self._touched:
            before, after = self._before[number, key], self._read(number, key)
            table = self.spec.tables[number]
            self._changes[number, key] = None if after == before else _change(table, key, before, after)
        self._touched.clear()
        return [change for change in self._changes.values() if change]

    def apply(self, change: Change) -> None:
        table, cells = f'"{change.table}"', change.values | change.key
        if change.kind == "insert":
            names = ", ".join(f'"{name}"' for name in cells)
            statement = f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(cells))})"
        elif change.kind == "update":
            statement = f"UPDATE {table} SET {_matching(change.values, ', ')} WHERE {_matching(change.key)}"
        else:
            statement = f"DELETE FROM {table} WHERE {_matching(change.key)}"
        self.connection.execute(statement, list(cells.values()))

    def has_row(self, table: str, key: Mapping[str, Value]) -> bool:
        query = f'SELECT 1 FROM "{table}" WHERE {_matching(list(key))}'
        return self.connection.execute(query, list(key.values())).fetchone() is not None

    def _read(self, number: int, key: _Row) -> _Row | None:
        row: _Row | None = self.connection.execute(self._reads[number], key).fetchone()
        return row

    def _note_old(self, number: int, *key: Value) -> None:
        self._touched[number, key] = None
        if (number, key) not in self._before:
            self._before[number, key] = self._read(number, key)

    def _note_new(self, number: int, *key: Value) -> None:
        self._touched[number, key] = None
        self._before.setdefault((number, key), None)


def _matching(columns: Sequence[str] | dict[str, Value], separator: str = " AND ") -> str:
    return separator.join(f'"{column}" = ?' for column in columns)


def _triggers(number: int, table: Table) -> str:
    events = [
        ("BEFORE UPDATE", "old"),
        ("BEFORE DELETE", "old"),
        ("AFTER UPDATE", "new"),
        ("AFTER INSERT", "new"),
    ]
    statements = []
    for event, row in events:
        key = ", ".join(f'{row}."{column}"' for column in table.key)
        statements.append(
            f'CREATE TEMP TRIGGER "{event} {number}" {event} ON "{table.name}" '
            f"BEGIN SELECT note_{row}({number}, {key}); END;"
        )
    return "".join(statements)


def _change(table: Table, key: _Row, before: _Row | None, after: _Row | None) -> Change:
    named_key = dict(zip(table.key, key, strict=True))
    if after is None:
        return Change(kind="delete", table=table.name, key=named_key)
    values = {
        column.name: after[index]
        for index, column in enumerate(table.columns)
        if column.name not in named_key and (before is None or before[index] != after[index])
    }
    return Change(
        kind="insert" if before is None else "update", table=table.name, key=named_key, values=values
    )
