"""Fills tables, parents first, with rows that keep their keys, references and checks."""

import random
import re
from collections import Counter, defaultdict

from gym_agents.core.hashing import derive_rng
from gym_agents.synthesis.from_db.checks import Check, RowTester
from gym_agents.synthesis.from_db.invention.values import invent_value
from gym_agents.synthesis.from_db.labels import label_columns
from gym_agents.synthesis.from_db.source import Row, Source, cells
from gym_agents.worlds.spec import Reference, Value
from gym_agents.worlds.values import is_stored_form

# By how many levels of tables hang below one, so that a parent has a few children.
_ROWS_BY_HEIGHT = (900, 300, 120, 30, 8)
_MOST_NAMED_ROWS = 150
_MOST_NAMES_ONLY = 16
_TRIES = 8
_MENDS = 40


def invent_rows(source: Source, seed: int) -> None:
    order, heights = _parents_first(source), Counter[str]()
    for place, name in reversed(list(enumerate(order))):
        for reference in source.tables[name].references:
            if reference.table in order[:place]:
                heights[reference.table] = max(heights[reference.table], heights[name] + 1)
            elif reference.table != name:
                heights[reference.table] = max(heights[reference.table], 3)
    fillers = []
    for name in order:
        table, count = source.tables[name], _ROWS_BY_HEIGHT[min(heights[name], len(_ROWS_BY_HEIGHT) - 1)]
        label = label_columns(source, table)
        if len(label) == 2 or (label and table.references and len(table.columns) > 11):
            count = _MOST_NAMED_ROWS
        elif label or not table.references:
            count = min(
                count, _MOST_NAMES_ONLY if len(table.columns) < 4 and heights[name] else _MOST_NAMED_ROWS
            )
        fillers.append(_Filler(source, name, derive_rng("invent", seed, name)))
        fillers[-1].fill(count)
    for filler in fillers:
        filler.close_cycles()


def _parents_first(source: Source) -> list[str]:
    """A cycle is cut where a reference is not part of a key, and if possible where it may be empty."""
    order: list[str] = []

    def waiting(name: str) -> tuple[int, int, int]:
        table = source.tables[name]
        open_ = [each for each in table.references if each.table not in (*order, name)]
        columns = [column for each in open_ for column in each.columns]
        required = sum(not table.column(column).nullable for column in columns)
        return len(set(columns) & set(table.key)), required, len(open_)

    while len(order) < len(source.tables):
        order.append(min((name for name in source.tables if name not in order), key=waiting))
    return order


class _Filler:
    def __init__(self, source: Source, name: str, rng: random.Random) -> None:
        self._source, self._table, self._rng = source, source.tables[name], rng
        self._rows, self._checks = source.rows[name], source.checks[name]
        self._tester = RowTester(self._table)
        references = sorted(self._table.references, key=lambda each: -len(each.columns))
        self._early = [each for each in references if source.rows[each.table]]
        self._late = [each for each in references if each not in self._early]
        self._linked = {column for each in references for column in each.columns}
        self._label = label_columns(source, self._table)
        # Rows with one name could not be told apart in a request.
        groups = [self._table.key, *self._table.unique, *([self._label] if self._label else [])]
        self._seen: dict[tuple[str, ...], set[tuple[Value, ...]]] = {group: set() for group in groups}
        self._counters = Counter[tuple[Value, ...]]()
        self._parents: dict[object, dict[tuple[Value, ...], list[tuple[Value, ...]]]] = {}

    def fill(self, count: int) -> None:
        for _ in range(count * _TRIES):
            if len(self._rows) < count and (row := self._draw()) and self._is_new(row):
                self._rows.append(row)
            if len(self._rows) == count:
                break

    def close_cycles(self) -> None:
        """Set the references that had no rows to point to. A row's superior is an earlier row."""
        for reference in self._late:
            keys = [
                cells(row, self._source.tables[reference.table].key)
                for row in self._source.rows[reference.table]
            ]
            is_own = reference.table == self._table.name
            may_be_empty = all(self._table.column(column).nullable for column in reference.columns)
            for place, row in enumerate(self._rows):
                pool = keys[: (place + 3) // 4 or int(not may_be_empty)] if is_own else keys
                for key in self._rng.sample(pool, min(len(pool), _MENDS)):
                    chosen = dict(zip(reference.columns, key, strict=True))
                    agrees = all(row[column] in (None, value) for column, value in chosen.items())
                    groups = [group for group in self._table.unique if set(group) & set(chosen)]
                    if agrees and not self._broken(row | chosen) and self._is_new(row | chosen, groups):
                        row.update(chosen)
                        break
            for column in reference.columns:
                if any(row[column] is None for row in self._rows):
                    self._source.amend_column(self._table.name, column, nullable=True)

    def _draw(self) -> Row | None:
        table = self._table
        row: Row = dict.fromkeys(column.name for column in table.columns)
        for reference in self._early:
            if not (keys := self._agreeing(reference, row)):
                return None
            row.update(zip(reference.columns, self._rng.choice(keys), strict=True))
        for column in sorted(table.columns, key=lambda each: each.name not in self._label):
            is_counted = column.name in table.key or (column.name,) in table.unique
            if column.name not in self._linked and is_counted and column.type == "integer":
                within = (column.name, *(row[each] for each in table.key if each in self._linked))
                within = within if column.name in table.key else within[:1]
                self._counters[within] += 1
                row[column.name] = self._counters[within]
            elif column.name not in self._linked:
                row[column.name] = invent_value(self._source, table.name, column, row, self._rng)
        self._put_in_order(row)
        for _ in range(_MENDS):
            if not (broken := self._broken(row)):
                break
            self._mend(row, broken[0])
        else:
            # If no row can keep a check, rows are kept all the same, and the check is reported as left out.
            self._counters["failed",] += 1
            if self._rows or self._counters["failed",] < _MENDS:
                return None
            self._checks = [check for check in self._checks if check not in broken]
            return None
        return None if None in cells(row, table.key) else row

    def _agreeing(self, reference: Reference, row: Row) -> list[tuple[Value, ...]]:
        """List the parents' keys that fit the columns which another reference has already set."""
        places = tuple(place for place, column in enumerate(reference.columns) if row[column] is not None)
        if (reference, places) not in self._parents:
            index = self._parents[reference, places] = defaultdict(list)
            for parent in self._source.rows[reference.table]:
                key = cells(parent, self._source.tables[reference.table].key)
                index[tuple(key[place] for place in places)].append(key)
        return self._parents[reference, places][tuple(row[reference.columns[place]] for place in places)]

    def _put_in_order(self, row: Row) -> None:
        """Dates follow the order of their columns, as `ordered` and `shipped` do, and so do limits."""
        free = [each for each in self._table.columns if each.name not in self._linked]
        dates = [each.name for each in free if each.type == "date" and "birth" not in each.name]
        limits = [
            [each.name, re.sub("^min", "max", each.name)] for each in free if each.name.startswith("min")
        ]
        for names in (dates, *limits):
            if all(name in row for name in names) and len({type(row[name]) for name in names}) == 1:
                row.update(zip(names, sorted(cells(row, tuple(names))), strict=True))  # type: ignore[type-var]

    def _mend(self, row: Row, check: Check) -> None:
        """Work a column out if the check is a formula, or else try another value, often one that it names."""
        rng, free = self._rng, [name for name in check.columns if name not in self._linked]
        if not free:
            return
        column = self._table.column(rng.choice(free))
        value = invent_value(self._source, self._table.name, column, row, rng)
        numbers = [each for each in check.constants if not isinstance(each, str)]
        if check.formula and check.formula[0] == column.name:
            value = self._tester.value(check.formula[1], row)
        elif column.nullable and "None" in check.expression and rng.random() < 0.2:
            value = None
        elif isinstance(value, str) and check.constants and not column.choices and rng.random() < 0.7:
            named = rng.choice(check.constants) or 0
            value = named if isinstance(named, str) else value.ljust(min(int(named), 200), "0")[: int(named)]
        elif numbers and not isinstance(value, str) and rng.random() < 0.7:
            low, high = rng.choice(numbers) or 0, rng.choice(numbers) or 0
            drawn = rng.uniform(low, high) if low != high else low * rng.choice((1, rng.uniform(-1, 3)))
            value = round(drawn, 2) if column.type == "real" else round(drawn)
        if is_stored_form(value, column.type) and (value is not None or column.nullable):
            row[column.name] = value

    def _broken(self, row: Row) -> list[Check]:
        return self._tester.broken(self._checks, row)

    def _is_new(self, row: Row, groups: list[tuple[str, ...]] | None = None) -> bool:
        """Note the row's unique values, unless another row has them."""
        values = {group: cells(row, group) for group in (self._seen if groups is None else groups)}
        if any(None not in each and each in self._seen[group] for group, each in values.items()):
            return False
        for group, each in values.items():
            self._seen[group].add(each)
        return True
