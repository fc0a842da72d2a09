"""A spec's tables as SQL, and the database image that every episode starts from."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import sqlalchemy as sql
from sqlalchemy.dialects import sqlite

from gym_agents.core.errors import InfrastructureError
from gym_agents.worlds.spec import Column, Table, Value, WorldSpec

DIALECT = sqlite.dialect(paramstyle="named")

_SQL_TYPES: dict[str, Any] = {"real": sql.REAL, "text": sql.TEXT, "date": sql.TEXT}


def require_sqlite() -> None:
    """Strict tables came with SQLite 3.37."""
    if sqlite3.sqlite_version_info < (3, 37):
        raise InfrastructureError(f"Tool worlds need SQLite 3.37; this Python has {sqlite3.sqlite_version}.")


def metadata_of(spec: WorldSpec) -> sql.MetaData:
    metadata = sql.MetaData()
    for table in spec.tables:
        _define(table, spec, metadata)
    return metadata


def build_image(spec: WorldSpec, rows: Mapping[str, Iterable[Mapping[str, Value]]]) -> bytes:
    """Make the spec's tables, fill them with rows, and serialise the database.

    Raises `ValueError` if a row breaks a type, a key or a list of choices.
    """
    require_sqlite()
    with closing(sqlite3.connect(":memory:")) as connection:
        for table in metadata_of(spec).tables.values():
            connection.execute(str(sql.schema.CreateTable(table).compile(dialect=DIALECT)))
            marks = ", ".join(f":{column.name}" for column in table.columns)
            try:
                connection.executemany(
                    f'INSERT INTO "{table.name}" VALUES ({marks})', rows.get(table.name, ())
                )
            except sqlite3.IntegrityError as error:
                raise ValueError(f"a row of {table.name} does not fit the spec: {error}") from None
            for index in sorted(table.indexes, key=lambda index: str(index.name)):
                connection.execute(str(sql.schema.CreateIndex(index).compile(dialect=DIALECT)))
        connection.commit()
        return connection.serialize()


def _define(table: Table, spec: WorldSpec, metadata: sql.MetaData) -> None:
    parts: list[Any] = [_column(column, is_key=column.name in table.key) for column in table.columns]
    parts += [
        sql.CheckConstraint(defined.in_(column.choices))
        for defined, column in zip(parts, table.columns, strict=True)
        if column.choices
    ]
    parts.append(sql.PrimaryKeyConstraint(*table.key))
    parts += [sql.UniqueConstraint(*names) for names in table.unique]
    for number, reference in enumerate(table.references):
        targets = [f"{reference.table}.{name}" for name in spec.table(reference.table).key]
        parts.append(sql.ForeignKeyConstraint(reference.columns, targets))
        parts.append(sql.Index(f"{table.name}__{number}", *reference.columns))
    # AUTOINCREMENT keeps a new row from taking a deleted row's id, which would read as an update.
    made = sql.Table(
        table.name,
        metadata,
        *parts,
        quote=True,
        sqlite_strict=True,
        sqlite_autoincrement=bool(table.generated_key),
    )
    for name in table.searched:
        sql.Index(f"{table.name}__by_{name}", sql.collate(made.c[name], "NOCASE"))


def _column(column: Column, *, is_key: bool) -> sql.Column[Any]:
    kind = _SQL_TYPES.get(column.type, sql.INTEGER)
    return sql.Column(column.name, kind, nullable=column.nullable and not is_key, quote=True)
