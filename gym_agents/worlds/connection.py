"""The SQLAlchemy connection that a Python tool gets, over its episode's own database."""

import datetime
import functools
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sql

from gym_agents.core.errors import unknown_name
from gym_agents.worlds.confinement import SAVEPOINT_PREFIX, ConfinedCursor
from gym_agents.worlds.database import Database
from gym_agents.worlds.money import Money
from gym_agents.worlds.spec import Table, ValueType

_TYPES: dict[ValueType, Any] = {
    "integer": sql.Integer,
    "real": sql.Float,
    "money": Money,
    "text": sql.Text,
    "date": sql.Date,
    "boolean": sql.Boolean,
}
_LAST_COMMIT = f"{SAVEPOINT_PREFIX}commit"


class Tables:
    """A world's tables, as `tables.books` or `tables["books"]`, with money, dates and booleans as such."""

    def __init__(self, tables: tuple[Table, ...]) -> None:
        self._metadata = sql.MetaData()
        by_name = {table.name: table for table in tables}
        for table in tables:
            parts: list[Any] = [
                sql.Column(each.name, _TYPES[each.type], quote=True) for each in table.columns
            ]
            parts.append(sql.PrimaryKeyConstraint(*table.key))
            for reference in table.references:
                targets = [f"{reference.table}.{name}" for name in by_name[reference.table].key]
                parts.append(sql.ForeignKeyConstraint(reference.columns, targets))
            sql.Table(table.name, self._metadata, *parts, quote=True)

    def __getitem__(self, name: str) -> sql.Table:
        if name not in self._metadata.tables:
            raise AttributeError(unknown_name("table", name, self._metadata.tables))
        return self._metadata.tables[name]

    __getattr__ = __getitem__


class WorldConnection(sql.Connection):
    """A connection for one call. `commit` and `rollback` reach no further than that call's own writes."""

    tables: Tables
    today: datetime.date
    """The world's frozen clock."""

    def close(self) -> None:
        """As on any connection, this undoes what was not committed. It stays open until the call ends."""
        self.rollback()


class _OneCall(sql.PoolProxiedConnection):
    """Stands where the driver's connection would, and turns its transactions into savepoints."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection: sqlite3.Connection | None = connection
        self._cursors: list[sqlite3.Cursor] = []
        self.dbapi_connection = self.driver_connection = self
        self.commit()

    @property
    def is_valid(self) -> bool:
        return True

    def cursor(self, *args: Any, **kwargs: Any) -> Any:
        if self._connection is None:
            raise sqlite3.OperationalError("this connection was for another call, which has ended")
        self._cursors.append(self._connection.cursor(ConfinedCursor))
        return self._cursors[-1]

    def commit(self) -> None:
        self.cursor().execute(f"SAVEPOINT {_LAST_COMMIT}")

    def rollback(self) -> None:
        self.cursor().execute(f"ROLLBACK TO {_LAST_COMMIT}")

    def close(self) -> None:
        """A statement whose rows were left unread would keep the call's savepoint from ending."""
        self._connection = None
        while self._cursors:
            self._cursors.pop().close()


_tables_by_database: WeakKeyDictionary[Database, Tables] = WeakKeyDictionary()
_tables_of = functools.lru_cache(128)(Tables)


@contextmanager
def connected(database: Database) -> Iterator[WorldConnection]:
    """Use it inside `database.all_or_nothing()`."""
    if database not in _tables_by_database:
        _tables_by_database[database] = _tables_of(database.spec.tables)
    with database.confinement.applied():
        driver = _OneCall(database.connection)
        try:
            connection = WorldConnection(_engine(), driver)
            connection.tables, connection.today = _tables_by_database[database], database.spec.today
            yield connection
        finally:
            driver.close()


@functools.cache
def _engine() -> sql.Engine:
    """One for all episodes, so that a statement is compiled once. It connects only to learn its dialect."""
    engine = sql.create_engine("sqlite://", poolclass=sql.NullPool, query_cache_size=2000)
    engine.connect().close()
    return engine
