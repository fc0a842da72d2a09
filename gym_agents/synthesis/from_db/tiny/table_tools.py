"""The tools and tasks of one table: find rows, and change one column of one."""

import random
from collections.abc import Callable
from functools import partial

from gym_agents.synthesis.english import plural
from gym_agents.synthesis.from_db.labels import is_sayable
from gym_agents.synthesis.from_db.reading.catalog import OPAQUE
from gym_agents.synthesis.from_db.source import Source
from gym_agents.synthesis.from_db.tiny.finder import Finder
from gym_agents.synthesis.from_db.tools.vocabulary import column_words
from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.proposal import Proposal, updated
from gym_agents.worlds.spec import (
    Column,
    Find,
    Guard,
    Parameter,
    Rows,
    Table,
    Tool,
    Update,
    Value,
)
from gym_agents.worlds.values import to_shown

PAGE_SIZE = 10
_MOST_SETTERS = 3
_SETTER_PREFERENCE = ("money", "text", "date", "integer", "real", "boolean")
_SET_PHRASINGS = (
    "Set the {column} of {row} to {value}.",
    "Please change the {column} of {row} to {value}.",
    "For {row}, the {column} should be {value}. Can you update it?",
)


class TableTools:
    """Collects `tools`, and `proposers` of the tasks that they can solve."""

    def __init__(self, source: Source, table: Table, finder: Finder, noun: str, rng: random.Random) -> None:
        self._source, self._table, self._finder, self._noun, self._rng = source, table, finder, noun, rng
        self._rows, self._words = source.rows[table.name], source.words[(table.name,)]
        self._find_tool = f"find_{plural(noun)}"
        names = {column.name for column in table.columns}
        self._ids = {
            column: f"{noun}_id" if column in ("id", "row_id") and f"{noun}_id" not in names else column
            for column in table.key
        }
        """The key's columns, and what results and arguments call them."""
        self._naming_fields = [field for field in (finder.search, finder.clue) if field]
        taken = {*table.key, *(name for field in self._naming_fields for name in field.columns)}
        taken |= {
            name for check in source.checks[table.name] if len(check.columns) > 1 for name in check.columns
        }
        taken |= {name for reference in table.references for name in reference.columns}
        self._values = {
            column.name: self._sayable(column) for column in table.columns if column.name not in taken
        }
        self._details = [table.column(name) for name, values in self._values.items() if len(values) > 1]
        self.tools = [self._look_up_tool()]
        self.proposers: list[Callable[[], Proposal | None]] = []

    def changeable_columns(self) -> list[Column]:
        unique = {name for group in self._table.unique for name in group}
        columns = [
            column
            for column in self._details
            if column.name not in unique
            if column.type != "text" or self._source.kind(self._table.name, column.name) not in OPAQUE
        ]
        return sorted(columns, key=lambda column: _SETTER_PREFERENCE.index(column.type))[:_MOST_SETTERS]

    def add_changes(self) -> None:
        for column in self.changeable_columns():
            name = f"set_{self._noun}_{column.name.removeprefix(f'{self._noun}_')}"
            name = (
                f"set_{self._noun}_{column.name}" if any(tool.name == name for tool in self.tools) else name
            )
            effect = Update(table=self._table.name, where=self._where(), values={column.name: column.name})
            parameter = Parameter(name=column.name, type=column.type, choices=column.choices)
            description = f"Change the {self._spoken(column)} of one {self._words}."
            guards = tuple(
                Guard(require=check.given({column.name: column.name}), message=check.message)
                for check in self._source.checks[self._table.name]
                if check.columns == [column.name]
            )
            tool = self._row_tool(name, description, parameter)
            self.tools.append(tool.model_copy(update={"guards": guards, "effects": (effect,)}))
            self.proposers.append(partial(self._propose_change, name, column))

    def _look_up_tool(self) -> Tool:
        search, shown = self._finder.search, self._naming_fields[-1]
        # The describing field comes before the id: small models cannot pick the right row otherwise.
        fields = {shown.name: shown.expression} | {
            name: f"row.{column}" for column, name in self._ids.items()
        }
        where = f"same({search.expression}, {search.name})"
        return Tool(
            name=self._find_tool,
            description=f"List the {plural(self._words)} with exactly this {search.words}.",
            parameters=(Parameter(name=search.name, type="text"),),
            result=Rows(table=self._table.name, where=where, fields=fields, page_size=PAGE_SIZE),
        )

    def _row_tool(self, name: str, description: str, *more: Parameter) -> Tool:
        ids = [
            Parameter(name=name, type=self._table.column(column).type) for column, name in self._ids.items()
        ]
        missing = f"There is no such {self._words}."
        find = Find(name="found", table=self._table.name, where=self._where(), missing=missing)
        return Tool(name=name, description=description, parameters=(*ids, *more), finds=(find,))

    def _spoken(self, column: Column) -> str:
        words = self._source.words[self._table.name, column.name]
        return column_words(words, column.type) if column.type == "boolean" else words

    def _where(self) -> str:
        return " and ".join(f"row.{column} == {name}" for column, name in self._ids.items())

    def _sayable(self, column: Column) -> list[Value]:
        return [value for value in dict.fromkeys(row[column.name] for row in self._rows) if is_sayable(value)]

    def _propose_change(self, tool: str, column: Column) -> Proposal | None:
        """The new value is one that the column holds elsewhere, so it is plausible."""
        index = self._rng.choice(self._finder.rows)
        value = self._rng.choice(self._values[column.name])
        if value == self._rows[index][column.name]:
            return None
        shown = to_shown(value, column.type)
        said = {"text": f'"{shown}"', "boolean": str(shown).lower()}.get(column.type, str(shown))
        said = f"{shown:.2f}" if column.type == "money" else said
        request = self._word(_SET_PHRASINGS, index, column=self._spoken(column), value=said)
        plan = [self._reach(index, tool, {column.name: shown})]
        change = updated(self._table.name, self._key(index), **{column.name: value})
        return Proposal(tool, request, self._subject(index), plan, [change])

    def _reach(self, index: int, tool: str, arguments: dict[str, Value]) -> Step:
        search, clue = self._finder.search, self._finder.clue
        clues = {clue.name: clue.values[index]} if clue else {}
        found = Step(self._find_tool, {search.name: search.values[index]}).where(**clues)
        return Step(tool, {name: found[name] for name in self._ids.values()} | arguments)

    def _word(self, phrasings: tuple[str, ...], index: int, **values: str) -> str:
        facts = [f'{field.words} "{field.values[index]}"' for field in self._naming_fields]
        return self._rng.choice(phrasings).format(
            row=f"the {self._words} with {' and '.join(facts)}", **values
        )

    def _key(self, index: int) -> dict[str, Value]:
        return {column: self._rows[index][column] for column in self._table.key}

    def _subject(self, index: int) -> tuple[str, str]:
        """All the rows that one search lists fall in one split."""
        return self._table.name, str(self._finder.search.values[index]).casefold()
