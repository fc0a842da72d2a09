"""Reads small tables whole, and of large ones a sample with every row that the sample refers to."""

import math
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import derive_rng
from gym_agents.synthesis.from_db.reading.catalog import DeclaredColumn, DeclaredTable, Opened, RawRow

MAX_ROWS = 500_000
MAX_CHARACTERS = 200_000_000

# Neighbours tend to belong together, as an order's lines do, so rows are taken in runs.
_RUN = 20
_BATCH = 200
_LONGEST_CHAIN = 50
_NUMBERS = ("integer", "decimal", "float", "boolean")


class Sampler:
    def __init__(self, opened: Opened, tables: dict[str, DeclaredTable], most: int, seed: int) -> None:
        self._opened, self._tables, self._most, self._seed = opened, tables, most, seed
        self._backend = opened.connection.dialect.name
        self._rows: dict[str, list[RawRow]] = {name: [] for name in tables}
        self._count = self._characters = 0
        self._large: list[str] = []
        self._followed = dict.fromkeys(tables, 0)

    def read(self) -> dict[str, list[RawRow]]:
        sizes = {name: self._size(table, self._most + 1) for name, table in self._tables.items()}
        self._require_room(sum(min(size, self._most) for size in sizes.values()))
        self._large = [name for name, size in sizes.items() if size > self._most]
        for name, table in self._tables.items():
            if name not in self._large:
                order = [] if self._backend == "sqlite" else _columns(table.key)
                self._keep(table, self._select(table).order_by(*order))
        self._follow_references()
        # Children go first, so that a parent's sample is made of rows that have children.
        parents = {link.table for name in self._large for link in self._tables[name].foreign_keys}
        for name in sorted(self._large, key=lambda name: name in parents):
            if name not in parents or len(self._rows[name]) < self._most // _RUN:
                self._sample(self._tables[name])
                self._follow_references()
        self._opened.left_out += [
            f"the rows of {name} beyond a sample of {len(self._rows[name]):,}" for name in self._large
        ]
        return self._rows

    def _size(self, table: DeclaredTable, limit: int | None = None) -> int:
        rows: Any = sql.select(sql.literal_column("1").label("one")).select_from(_source(table)).limit(limit)
        return self._opened.connection.scalar(sql.select(sql.func.count()).select_from(rows.subquery())) or 0

    def _sample(self, table: DeclaredTable) -> None:
        """Seek to random places of a whole-number key. Failing that, the database counts rows off."""
        rng, connection = derive_rng("sample", self._seed, table.name), self._opened.connection
        run = min(_RUN, self._most)
        runs, order, query = self._most // run, _columns(table.key), self._select(table)
        if [column.kind for column in table.columns if (column.name,) == table.key] == ["integer"]:
            low, high = (
                connection.scalar(sql.select(end(order[0])).select_from(_source(table)))
                for end in (sql.func.min, sql.func.max)
            )
            if isinstance(low, int) and isinstance(high, int):
                step, before = max((high - low + 1) // runs, run), len(self._rows[table.name])
                known = self._values(table.name, table.key)
                for start in range(low, high + 1, step)[:runs]:
                    inside = order[0].between(start + rng.randint(0, step - run), start + step - 1)
                    self._keep(table, query.where(inside).order_by(*order).limit(run), known)
                if len(self._rows[table.name]) - before >= self._most // 2:
                    return
        stride = math.ceil(self._size(table) / runs)
        numbered = query.add_columns(sql.func.row_number().over(order_by=order or None).label("n")).subquery()
        chosen = (numbered.c.n + rng.randrange(stride)) % stride < run
        query = sql.select(*list(numbered.c)[:-1]).where(chosen).order_by(numbered.c.n).limit(self._most)
        self._keep(table, query, self._values(table.name, _identity(table)))

    def _follow_references(self) -> None:
        for _ in range(_LONGEST_CHAIN):
            for name, table in self._tables.items():
                fresh = self._rows[name][self._followed[name] :]
                self._followed[name] += len(fresh)
                for link in table.foreign_keys:
                    if fresh and link.table in self._large:
                        wanted = {tuple(row[column] for column in link.columns) for row in fresh}
                        self._fetch(self._tables[link.table], link.targets, wanted)

    def _fetch(self, table: DeclaredTable, names: tuple[str, ...], wanted: set[tuple[Any, ...]]) -> None:
        missing = sorted(
            (each for each in wanted - self._values(table.name, names) if None not in each), key=repr
        )
        columns, known = _columns(names), self._values(table.name, _identity(table))
        for start in range(0, len(missing), _BATCH):
            # With no type of their own, the values take the column's, be it a UUID or an enum.
            batch = [
                [sql.literal(value, sql.types.NullType()) for value in each]
                for each in missing[start : start + _BATCH]
            ]
            if len(columns) == 1:
                matches = columns[0].in_([values[0] for values in batch])
            else:
                pairs = (zip(columns, values, strict=True) for values in batch)
                matches = sql.or_(*(sql.and_(*(left == right for left, right in each)) for each in pairs))
            self._keep(table, self._select(table).where(matches).order_by(*columns), known)

    def _values(self, table: str, names: Sequence[str]) -> set[tuple[Any, ...]]:
        return {tuple(row[name] for name in names) for row in self._rows[table]}

    def _keep(self, table: DeclaredTable, query: Any, known: set[tuple[Any, ...]] | None = None) -> None:
        names, identity = [column.name for column in table.columns], _identity(table)
        with self._opened.connection.execute(query.execution_options(yield_per=1000)) as result:
            for values in result:
                row = dict(zip(names, values, strict=True))
                if known and tuple(row[name] for name in identity) in known:
                    continue
                self._rows[table.name].append(row)
                self._count += 1
                self._characters += sum(len(value) for value in values if isinstance(value, str))
                self._require_room(self._count)

    def _require_room(self, rows: int) -> None:
        if rows > MAX_ROWS or self._characters > MAX_CHARACTERS:
            limit = f"{MAX_ROWS:,} rows" if rows > MAX_ROWS else f"{MAX_CHARACTERS:,} characters of text"
            raise InputError(
                f"At {self._most:,} rows a table, the source gives more than {limit}, the most that a "
                "world holds. Take fewer with --rows, or none with --schema-only."
            )

    def _select(self, table: DeclaredTable) -> Any:
        cells = (self._cell(column).label(f"cell__{place}") for place, column in enumerate(table.columns))
        return sql.select(*cells).select_from(_source(table))

    def _cell(self, declared: DeclaredColumn) -> Any:
        """Binary data is never fetched, and PostgreSQL's own types come as text."""
        [column] = _columns([declared.name])
        if self._backend == "sqlite":
            return sql.case((sql.func.typeof(column) == "blob", sql.literal_column("x''")), else_=column)
        if declared.kind == "binary":
            return sql.null()
        if self._backend != "postgresql":
            return column
        if declared.kind in _NUMBERS:
            return sql.cast(column, sql.Numeric) if declared.kind == "decimal" else column
        return sql.cast(sql.func.to_json(column) if declared.kind == "array" else column, sql.Text)


def _source(table: DeclaredTable) -> sql.TableClause:
    schema, name = table.address
    return sql.table(sql.quoted_name(name, True), schema=schema and sql.quoted_name(schema, True))


def _columns(names: Sequence[str]) -> list[Any]:
    return [sql.column(sql.quoted_name(name, True)) for name in names]


def _identity(table: DeclaredTable) -> tuple[str, ...]:
    return table.key or tuple(column.name for column in table.columns)
