"""A table of a draft, with short ways to write a tool's effects on it and the changes that a task expects."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gym_agents.synthesis.english import plural, with_article
from gym_agents.synthesis.proposal import deleted, inserted, updated
from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import Delete, Find, Insert, Parameter, Update, Value

Row = dict[str, Any]
"""A row under construction. A foreign key column holds the row that it refers to, and `id` its own key."""


@dataclass(eq=False)
class Entity:
    noun: str
    """As requests say it. It may have spaces."""
    rows: list[Row]
    has_note: bool = False
    detail_tool: str | None = None
    _new_rows: int = 0
    _children: dict[str, dict[int, list[Row]]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What a tool's expressions call the row that it was given."""
        return self.noun.replace(" ", "_")

    @property
    def table(self) -> str:
        return plural(self.name)

    @property
    def key(self) -> str:
        return f"{self.name}_id"

    @property
    def nouns(self) -> str:
        return plural(self.noun)

    @property
    def one(self) -> str:
        return with_article(self.noun)

    def of(self, column: str, parent: Row) -> list[Row]:
        """List the rows that refer to a parent."""
        if column not in self._children:
            self._children[column] = defaultdict(list)
            for row in self.rows:
                self._children[column][row[column]["id"] if row[column] else 0].append(row)
        return self._children[column][parent["id"]]

    def argument(self, prefix: str = "") -> tuple[Parameter, Find]:
        """Give a tool an id parameter, and bind its row under the entity's name."""
        name = f"{prefix}{self.name}"
        missing = f"No {self.noun} has that {name}_id."
        find = Find(name=name, table=self.table, where=f"row.{self.key} == {name}_id", missing=missing)
        return Parameter(name=f"{name}_id", type="integer"), find

    def lookup(self, column: str, key: str | None = None) -> str:
        """An expression for a column of the row whose id is `key`, by default the listed row's reference."""
        return f"first(p.{column} for p in {self.table} if p.{self.key} == {key or f'row.{self.key}'})"

    def update(self, key: str | None = None, /, **values: str) -> Update:
        return Update(table=self.table, where=f"row.{self.key} == {key or self.key}", values=values)

    def insert(self, /, **values: str) -> Insert:
        """The new row is bound as `new_<name>`."""
        return Insert(table=self.table, values=values, name=f"new_{self.name}")

    def delete(self) -> Delete:
        return Delete(table=self.table, where=f"row.{self.key} == {self.key}")

    def changed(self, row: Row, /, **values: Any) -> Change:
        return updated(self.table, {self.key: row["id"]}, **stored(values))

    def added(self, /, **values: Any) -> Change:
        self._new_rows += 1
        return inserted(self.table, self.key, -self._new_rows, **stored(values))

    def removed(self, row: Row) -> Change:
        return deleted(self.table, {self.key: row["id"]})


def stored(values: Mapping[str, Any]) -> dict[str, Value]:
    """Replace each row, or new row's change, that a column refers to by its id."""

    def cell(value: Any) -> Any:
        if isinstance(value, Change):
            return next(iter(value.key.values()))
        if isinstance(value, dict):
            return value["id"]
        return int(value) if isinstance(value, bool) else value

    return {name: cell(value) for name, value in values.items()}
