"""A database under a world's names and types."""

from dataclasses import dataclass, field
from typing import Any

from gym_agents.synthesis.from_db.checks import Check
from gym_agents.synthesis.from_db.reading.catalog import DeclaredColumn
from gym_agents.worlds.spec import Table, Value

Row = dict[str, Value]


@dataclass(slots=True)
class Source:
    name: str
    tables: dict[str, Table] = field(default_factory=dict)
    rows: dict[str, list[Row]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """Each table's name in the world, by its name in the database."""
    words: dict[tuple[str, ...], str] = field(default_factory=dict)
    """The database's own words for a `(table,)` or a `(table, column)`. Identifiers may lose some."""
    declared: dict[tuple[str, str], DeclaredColumn] = field(default_factory=dict)
    """By table and column. A key that was added has no entry."""
    checks: dict[str, list[Check]] = field(default_factory=dict)
    is_invented: bool = False
    left_out: list[str] = field(default_factory=list)

    def amend(self, table: str, **parts: Any) -> None:
        self.tables[table] = self.tables[table].model_copy(update=parts)

    def amend_column(self, table: str, column: str, /, **parts: Any) -> None:
        columns = self.tables[table].columns
        changed = (each.model_copy(update=parts) if each.name == column else each for each in columns)
        self.amend(table, columns=tuple(changed))

    def kind(self, table: str, column: str) -> str:
        return self.declared[table, column].kind if (table, column) in self.declared else "integer"


def cells(row: Row, columns: tuple[str, ...]) -> tuple[Value, ...]:
    return tuple(row[name] for name in columns)


def is_unique(rows: list[Row], columns: tuple[str, ...]) -> bool:
    filled = [values for row in rows if None not in (values := cells(row, columns))]
    return len(set(filled)) == len(filled)
