"""Copies a SQLite file's tables, keys and rows. The file is opened read-only and never written to."""

import sqlite3
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import InputError
from gym_agents.synthesis.from_db.columns import convert_column
from gym_agents.synthesis.from_db.naming import identifiers, singular, spoken
from gym_agents.worlds.schema import require_sqlite
from gym_agents.worlds.spec import Column, Reference, Table, Value

MAX_ROWS = 500_000
_HEADER = b"SQLite format 3\x00"


@dataclass(slots=True)
class Source:
    """A database under a world's names and types."""

    name: str
    tables: dict[str, Table] = field(default_factory=dict)
    rows: dict[str, list[dict[str, Value]]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """Each table's name in the world, by its name in the database."""
    words: dict[tuple[str, ...], str] = field(default_factory=dict)
    """How requests speak of a `(table,)` or a `(table, column)`. Identifiers may lose part of a name."""
    left_out: list[str] = field(default_factory=list)


def read_source(path: Path) -> Source:
    require_sqlite()
    if not path.is_file():
        raise InputError(f"There is no SQLite file {path}.")
    with path.open("rb") as file:
        if file.read(len(_HEADER)) != _HEADER:
            raise InputError(f"{path} is not a SQLite database.")
    # `immutable` leaves no lock or side file, but would miss what a journal beside the file holds.
    has_journal = len(files_of(path)) > 1
    uri = f"{path.resolve().as_uri()}?mode=ro{'' if has_journal else '&immutable=1'}"
    engine = sql.create_engine("sqlite://", creator=lambda: _connect(uri), poolclass=sql.NullPool)
    try:
        with (
            engine.connect() as connection,
            warnings.catch_warnings(action="ignore", category=sql.exc.SAWarning),
        ):
            connection.exec_driver_sql("BEGIN")
            return _Reader(connection, path).read()
    except sql.exc.DBAPIError as error:
        raise InputError(f"{path} cannot be read: {error.orig}.") from None


def files_of(path: Path) -> list[Path]:
    """List a database's file, and any journal that holds a part of its rows."""
    journals = (Path(f"{path.resolve()}-{suffix}") for suffix in ("wal", "journal"))
    return [path, *(journal for journal in journals if journal.exists())]


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None)
    connection.text_factory = _text_or_bytes
    return connection


def _text_or_bytes(raw: bytes) -> str | bytes:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw


class _Reader:
    def __init__(self, connection: sql.Connection, path: Path) -> None:
        self._connection, self._path = connection, path
        self._inspector = sql.inspect(connection)
        self._source = Source(identifiers([path.stem], "database")[path.stem])
        self._columns: dict[str, dict[str, str]] = {}
        """By table, the world's name of each kept column, by its name in the database in lower case."""

    def read(self) -> Source:
        source = self._source
        names = []
        listing = "SELECT name, type FROM pragma_table_list WHERE schema = 'main' ORDER BY name"
        for name, kind in self._connection.exec_driver_sql(listing):
            if kind == "table" and not name.startswith("sqlite_"):
                names.append(name)
            elif kind in ("view", "virtual"):
                source.left_out.append(f"{'view' if kind == 'view' else 'virtual table'} {name}")
        triggers = self._connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        source.left_out += [f"trigger {name}" for name in triggers.scalars()]
        self._refuse_oversized(names)
        source.names = identifiers(names, "table")
        for name in names:
            self._copy_table(name)
        for name in names:
            self._add_references(name)
        return source

    def _refuse_oversized(self, names: list[str]) -> None:
        total = 0
        for name in names:
            some_rows = sql.select(sql.literal(1)).select_from(sql.table(name)).limit(MAX_ROWS + 1).subquery()
            total += self._connection.scalar(sql.select(sql.func.count()).select_from(some_rows)) or 0
            if total > MAX_ROWS:
                raise InputError(
                    f"{self._path} has more than {MAX_ROWS:,} rows, the most that a world holds."
                )

    def _copy_table(self, name: str) -> None:
        source, declared = self._source, self._inspector.get_columns(name)
        query: Any = sql.select(*(sql.column(sql.quoted_name(each["name"], True)) for each in declared))
        rows = self._connection.execute(query.select_from(sql.table(sql.quoted_name(name, True)))).all()
        renamed = identifiers([each["name"] for each in declared], "field")
        columns, cells, kept = [], {}, {}
        for index, column in enumerate(declared):
            converted = convert_column(column["type"], [row[index] for row in rows])
            if converted is None:
                source.left_out.append(f"column {name}.{column['name']} (not text or numbers)")
                continue
            new_name = kept[column["name"].lower()] = renamed[column["name"]]
            nullable = column["nullable"] or None in converted[1]
            columns.append(Column(name=new_name, type=converted[0], nullable=nullable))
            cells[new_name] = converted[1]
            source.words[source.names[name], new_name] = spoken(column["name"])
        self._columns[name] = kept
        key = self._renamed(name, self._inspector.get_pk_constraint(name)["constrained_columns"])
        if not key or not _is_unique(cells, key) or any(None in cells[column] for column in key):
            key = (next(each for each in ("row_id", "row_key", "row_number_id") if each not in cells),)
            columns.insert(0, Column(name=key[0], type="integer"))
            cells[key[0]] = list(range(1, len(rows) + 1))
        if self._inspector.get_check_constraints(name):
            source.left_out.append(f"the CHECK constraints of {name}")
        unique = tuple(
            group for group in self._unique_groups(name) if group != key and _is_unique(cells, group)
        )
        table = Table(name=source.names[name], columns=tuple(columns), key=key, unique=unique)
        source.tables[table.name] = table
        source.words[(table.name,)] = singular(spoken(name))
        source.rows[table.name] = [
            dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)
        ]

    def _unique_groups(self, name: str) -> list[tuple[str, ...]]:
        indexes: list[Any] = self._inspector.get_indexes(name, include_auto_indexes=True)
        whole = [
            each
            for each in indexes
            if each["unique"] and "sqlite_where" not in each.get("dialect_options", {})
        ]
        return sorted({self._renamed(name, each["column_names"]) for each in whole} - {()})

    def _add_references(self, name: str) -> None:
        source, references = self._source, []
        table = source.tables[source.names[name]]
        by_lower_case = {each.lower(): each for each in source.names}
        for link in self._inspector.get_foreign_keys(name):
            parent_name = by_lower_case.get(link["referred_table"].lower())
            columns = self._renamed(name, link["constrained_columns"])
            if parent_name and columns:
                parent = source.tables[source.names[parent_name]]
                targets = (
                    self._renamed(parent_name, link["referred_columns"])
                    if link["referred_columns"]
                    else parent.key
                )
                if sorted(targets) == sorted(parent.key) and len(targets) == len(columns):
                    ordered = tuple(columns[targets.index(target)] for target in parent.key)
                    references.append(Reference(columns=ordered, table=parent.name))
                    continue
            source.left_out.append(
                f"the reference from {name} to {link['referred_table']} (not to a primary key)"
            )
        references.sort(key=lambda reference: (reference.columns, reference.table))
        source.tables[table.name] = table.model_copy(update={"references": tuple(references)})

    def _renamed(self, table: str, columns: list[str]) -> tuple[str, ...]:
        """Give the world's names of some columns, or nothing if any of them was left out."""
        names = [self._columns[table].get(column.lower(), "") for column in columns]
        return tuple(names) if all(names) else ()


def _is_unique(cells: dict[str, list[Value]], columns: tuple[str, ...]) -> bool:
    rows = [row for row in zip(*(cells[column] for column in columns), strict=True) if None not in row]
    return len(set(rows)) == len(rows)
