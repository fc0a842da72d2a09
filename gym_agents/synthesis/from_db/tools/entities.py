"""A table as a kind of thing that people name, ask about and change."""

import re
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from gym_agents.synthesis.from_db.checks import RowTester
from gym_agents.synthesis.from_db.labels import is_sayable, label_columns, label_of
from gym_agents.synthesis.from_db.source import Row, Source, cells
from gym_agents.synthesis.from_db.tools import vocabulary
from gym_agents.synthesis.from_db.tools.states import state_of
from gym_agents.worlds.spec import Column, Table, Value

if TYPE_CHECKING:
    from gym_agents.synthesis.from_db.tools.links import Link

Key = tuple[Value, ...]

_MOST_SHOWN = 4
_MOST_SETTABLE = 5
_HISTORICAL = re.compile(r"birth|^(date_)?creat(ed?|ion)(_(at|on|date))?$")
_PREFERENCE = ("money", "integer", "real", "date", "text", "boolean")


class Entity:
    def __init__(self, source: Source, table: Table, name: str) -> None:
        self.source, self.table, self.name, self.rows = source, table, name, source.rows[table.name]
        self.noun = vocabulary.noun_for(source.words[(table.name,)])
        self.name += self.noun.removeprefix(source.words[(table.name,)]).replace(" ", "_")
        self.noun = vocabulary.spelt_out(self.noun)
        self.nouns = vocabulary.plural_of(self.noun)
        self.label, self.state = label_columns(source, table), state_of(source, table)
        self.checks = source.checks[table.name]
        self.parents: list[Link] = []
        self.children: list[Link] = []
        self.fields = {column.name: column.name for column in table.columns}
        """What results and arguments call each column."""
        self.words = {
            column.name: vocabulary.column_words(self._own_words(column), column.type)
            for column in table.columns
        }
        for column in {"id", "row_id"} & set(table.key):
            self.rename(column, f"{name}_id")

    def rename(self, column: str, name: str) -> None:
        if name not in self.fields.values():
            self.fields[column] = name

    def key_of(self, row: Row) -> Key:
        return cells(row, self.table.key)

    def keeps_checks(self, row: Row) -> bool:
        return not (self.checks and self._tester.broken(self.checks, row))

    @property
    def ids(self) -> list[str]:
        return [self.fields[column] for column in self.table.key]

    @property
    def is_person(self) -> bool:
        return len(self.label) == 2

    @property
    def is_human(self) -> bool:
        """Whether a question asks "who", also where one column holds the whole name."""
        return self.is_person or vocabulary.is_human(self.noun)

    @property
    def is_pairing(self) -> bool:
        """Whether a row only ties two others together, as a playlist's track does."""
        linked = [column for link in self.parents for column in link.columns]
        return len(self.parents) == 2 and sorted(linked) == sorted(self.table.key) and not self.details

    @property
    def is_line(self) -> bool:
        """Whether a row is a mere part of its parent, as an invoice's line is."""
        parent = self.home and self.home.parent.noun
        return bool(parent and (self.noun.endswith((" line", " detail")) or self.noun == f"{parent} item"))

    @property
    def is_numbered(self) -> bool:
        """Whether people may know a row by its number, as they do an invoice."""
        return (self.table.name, self.table.generated_key) in self.source.declared

    @cached_property
    def by_key(self) -> dict[Key, Row]:
        return {self.key_of(row): row for row in self.rows}

    @cached_property
    def by_name(self) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[(label_of(row, self.label) or "").strip().casefold()].append(row)
        return dict(groups)

    @cached_property
    def details(self) -> list[Column]:
        """The columns that a person would ask about, the likeliest first."""
        taken = {*self.table.key, *self.label, *(name for link in self.parents for name in link.columns)}
        columns = [
            column
            for column in self.table.columns
            if column.name not in taken and not (self.state and column == self.state.column)
            if self.source.kind(self.table.name, column.name) not in ("uuid", "json", "array")
            if not (vocabulary.is_audit(self._own_words(column)) or self._is_moment(column))
            if self._is_short(column)
        ]
        plain = [column for column in columns if not vocabulary.is_technical(self._own_words(column))]
        # Cryptic columns are better than none, but not for a table that only ties others together.
        columns = plain if plain or self.parents else columns
        return sorted(columns, key=lambda column: (_PREFERENCE.index(column.type), not column.choices))

    @cached_property
    def dates(self) -> list[Column]:
        """Dates and timestamps. The first is the row's own."""
        columns = [each for each in self.table.columns if each.type == "date" or self._is_moment(each)]
        return [column for column in columns if not vocabulary.is_audit(self._own_words(column))]

    @cached_property
    def shown(self) -> list[Column]:
        """The columns that lists show, beside names and ids."""
        first = [*([self.state.column] if self.state else []), *([] if self.label else self.dates[:1])]
        return list(dict.fromkeys([*first, *self.details]))[:_MOST_SHOWN]

    @cached_property
    def settable(self) -> list[Column]:
        unique = {name for group in self.table.unique for name in group}
        columns = [each for each in self.details if each.name not in unique or "mail" in each.name]
        # Whoever changes a person's or a firm's details most often changes how to reach them.
        columns.sort(key=lambda each: each.type != "money" and not re.search("mail|phone", each.name))
        return [each for each in columns if not _HISTORICAL.search(each.name)][:_MOST_SETTABLE]

    @cached_property
    def home(self) -> "Link | None":
        """The parent that a row belongs to, as a line does to its invoice."""

        def fit(link: "Link") -> tuple[bool, ...]:
            starts_name = self.table.name.startswith(link.parent.name)
            return (
                starts_name,
                link.is_listable,
                link.parent.is_person or "customer" in link.role,
                link.in_key,
            )

        return max((link for link in self.parents if link.parent is not self), key=fit, default=None)

    @cached_property
    def _tester(self) -> RowTester:
        return RowTester(self.table)

    def _own_words(self, column: Column) -> str:
        return self.source.words[self.table.name, column.name]

    def _is_moment(self, column: Column) -> bool:
        return column.type == "text" and self.source.kind(self.table.name, column.name) == "timestamp"

    def _is_short(self, column: Column) -> bool:
        values = [row[column.name] for row in self.rows[:500] if row[column.name] is not None]
        return sum(map(is_sayable, values)) * 2 > len(values)
