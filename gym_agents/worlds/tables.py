"""Turns SQLAlchemy tables, and rows of Python values, into those of a world."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import unknown_name
from gym_agents.worlds.money import Money
from gym_agents.worlds.spec import ValueType

_NO_ACTION = {"RESTRICT", "NO ACTION"}
_STAND_IN = "gym_agents_stand_in"
# SQLAlchemy stores the last five as text in SQLite.
_KINDS: list[tuple[Any, ValueType]] = [
    (sql.Boolean, "boolean"),
    (sql.Integer, "integer"),
    ((sql.Float, sql.Numeric), "real"),
    (sql.Date, "date"),
    ((sql.String, sql.DateTime, sql.Time, sql.JSON, sql.Uuid), "text"),
]


def declared_tables(metadata: sql.MetaData | None) -> dict[str, sql.Table]:
    tables = metadata.tables if metadata else {}
    return {name: table for name, table in tables.items() if _STAND_IN not in table.info}


def add_stand_ins(metadata: sql.MetaData) -> None:
    """Name the stored tables that these refer to, since the ORM saves no row whose target it cannot find."""
    declared = declared_tables(metadata)
    for reference in [each for table in declared.values() for each in table.foreign_keys]:
        name, _, column = reference.target_fullname.rpartition(".")
        if name and name not in declared:
            stand_in = sql.Table(name, metadata, info={_STAND_IN: True}, keep_existing=True)
            if column not in stand_in.columns:
                stand_in.append_column(sql.Column(column))


def describe_table(
    table: sql.Table, keys: Mapping[str, tuple[str, ...]], stored_types: Mapping[str, ValueType]
) -> dict[str, Any]:
    """Give a table as the spec holds it, or raise `ValueError` for what a world would not enforce.

    `keys` has the key of every table that it may refer to, and `stored_types` the type of each stored
    `table.column`, which a reference with no type of its own takes.
    """
    if not table.primary_key.columns:
        raise ValueError("it needs a primary key, by which changes are graded.")
    constraints = [*table.constraints, *(each for column in table.columns for each in column.constraints)]
    if any(isinstance(each, sql.CheckConstraint) for each in constraints):
        raise ValueError("a world has no CHECK constraints. Refuse in the tool, and state an invariant.")
    unique = [each.columns.keys() for each in constraints if isinstance(each, sql.UniqueConstraint)]
    for index in table.indexes:
        if index.unique:
            if len(index.columns) != len(index.expressions) or any(
                each is not None for each in index.kwargs.values()
            ):
                raise ValueError(f"the unique index {index.name} must be over whole, plain columns.")
            unique.append(index.columns.keys())
    references = [_reference(each, keys) for each in table.foreign_key_constraints]
    return {
        "name": table.name,
        "columns": [_column(column, stored_types) for column in table.columns],
        "key": [column.name for column in table.primary_key.columns],
        "references": sorted(references, key=repr),
        "unique": sorted(unique),
    }


def with_rows(image: bytes, rows: Mapping[sql.Table, Iterable[Mapping[str, Any]]]) -> bytes:
    """Insert through the author's own tables, whose types and defaults apply. It may raise `ValueError`."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(image)
        engine = sql.create_engine("sqlite://", creator=lambda: database, poolclass=sql.StaticPool)
        with engine.begin() as connection:
            for table, listed in rows.items():
                for alike in _runs(table, listed):
                    try:
                        connection.execute(table.insert(), alike)
                    except (sql.exc.SQLAlchemyError, OverflowError) as error:
                        cause = getattr(error, "orig", None) or error
                        raise ValueError(f"a row of {table.name} does not fit: {cause}") from None
        return database.serialize()


def _runs(table: sql.Table, rows: Iterable[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Group neighbours that name the same columns, since one statement takes only such rows."""
    runs: list[list[Mapping[str, Any]]] = []
    for row in rows:
        if not isinstance(row, Mapping):
            raise ValueError(f"a row of {table.name} must be a dict of its columns, not {row!r:.60}")
        if not runs or row.keys() != runs[-1][0].keys():
            for name in row:
                if name not in table.columns:
                    raise ValueError(unknown_name(f"{table.name} column", name, table.columns.keys()))
            runs.append([])
        runs[-1].append(dict(row))
    return runs


def _column(column: sql.Column[Any], stored_types: Mapping[str, ValueType]) -> dict[str, Any]:
    if column.server_default is not None:
        raise ValueError(f"{column.name} has a server default or is computed. Use default= instead.")
    stored = column.type.impl_instance if isinstance(column.type, sql.TypeDecorator) else column.type
    kind = next((kind for types, kind in _KINDS if isinstance(stored, types)), None)
    if isinstance(stored, sql.types.NullType):
        kind = next((stored_types.get(each.target_fullname) for each in column.foreign_keys), None)
    is_worked_out = any(each is not None and each.is_callable for each in (column.default, column.onupdate))
    if is_worked_out and isinstance(stored, sql.Date | sql.DateTime | sql.Time | sql.Uuid):
        raise ValueError(
            f"{column.name} takes its value from a Python function, which would bring in the real clock or "
            "chance. Set it in the tool, or use sql.func.current_date() or sql.func.now(), which are frozen."
        )
    if kind is None:
        raise ValueError(
            f"{column.name} needs a type of number, Money, text, date or boolean, not {stored!r}."
        )
    return {
        "name": column.name,
        "type": "money" if isinstance(column.type, Money) else kind,
        "nullable": bool(column.nullable),
        "choices": stored.enums if isinstance(stored, sql.Enum) else [],
    }


def _reference(constraint: sql.ForeignKeyConstraint, keys: Mapping[str, tuple[str, ...]]) -> dict[str, Any]:
    """Targets are read by name, since they may be tables of the world that is being added to."""
    if {(each or "RESTRICT").upper() for each in (constraint.ondelete, constraint.onupdate)} - _NO_ACTION:
        raise ValueError("a world's references do not cascade. Change the other rows in the tool.")
    table = constraint.elements[0].target_fullname.rpartition(".")[0]
    own = {each.target_fullname.rpartition(".")[2]: each.parent.name for each in constraint.elements}
    if table not in keys:
        raise ValueError(unknown_name("table", table, keys))
    if set(own) != set(keys[table]):
        raise ValueError(f"it must refer to {table} by its key, {', '.join(keys[table])}.")
    return {"table": table, "columns": [own[name] for name in keys[table]]}
