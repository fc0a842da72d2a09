"""A world while patterns add tables, tools and invariants to it."""

import datetime
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gym_agents.synthesis.procedural.entity import Entity, Row, stored
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import (
    Column,
    Delete,
    Guard,
    Insert,
    Invariant,
    Parameter,
    Record,
    Reference,
    Rows,
    Table,
    Tool,
    Update,
    WorldSpec,
)
from gym_agents.worlds.world import World

Kind = str | tuple[str, ...]
"""A value type, which a trailing `?` makes optional, or the choices of a text."""
Columns = dict[str, Any]
"""Each is a `Kind`, `"prose"`, or an entity to refer to: optionally as `(entity,)`, itself as `(None,)`."""
Given = Entity | tuple[str, Entity]
"""A row that a tool is given by its id, with a prefix for the parameter if it takes two of a kind."""

NOTE = "note"

_NOTES = (
    "Checked last month.",
    "Entered by phone.",
    "Copied from the old system.",
    "Details confirmed by email.",
)
_FIRST_DAY = datetime.date(2025, 1, 6)


def draw_today(rng: random.Random) -> datetime.date:
    return _FIRST_DAY + datetime.timedelta(rng.randrange(330))


@dataclass
class Draft:
    rng: random.Random
    today: datetime.date
    has_notes: bool = False
    """Whether the main tables have a column of free text, which their listings show."""
    tools: list[Tool] = field(default_factory=list)
    policy: list[str] = field(default_factory=list)
    _tables: dict[Entity, Table] = field(default_factory=dict)
    _fields: dict[Entity, dict[str, str]] = field(default_factory=dict)
    _invariants: dict[str, Invariant] = field(default_factory=dict)

    def day(self, days_from_today: int = 0) -> str:
        return (self.today + datetime.timedelta(days_from_today)).isoformat()

    def add_table(
        self,
        noun: str,
        rows: list[Row],
        columns: Columns,
        *,
        first_id: tuple[int, int] = (1000, 8000),
        noted: bool = False,
    ) -> Entity:
        """Add a table with a generated key.

        Rows get their ids in a shuffled order, so that neither id nor place in a list tells them apart.
        """
        entity, start = Entity(noun, rows, noted and self.has_notes), self.rng.randint(*first_id)
        if entity.has_note:
            columns = columns | {NOTE: "text?"}
            for row in rows:
                row[NOTE] = self.rng.choice(_NOTES) if self.rng.random() < 0.2 else None
        for offset, row in enumerate(self.rng.sample(rows, len(rows))):
            row["id"] = start + offset
        defined, references = [Column(name=entity.key, type="integer")], []
        for name, kind in columns.items():
            is_optional = isinstance(kind, tuple) and not isinstance(kind[0], str)
            if is_optional or isinstance(kind, Entity):
                parent = (kind[0] or entity) if is_optional else kind
                references.append(Reference(columns=(name,), table=parent.table))
                kind = "integer?" if is_optional else "integer"
            prose = kind == "prose"
            value_type, optional, choices = _read_kind("text" if prose else kind)
            defined.append(
                Column(name=name, type=value_type, nullable=optional, choices=choices, prose=prose)
            )
        self._tables[entity] = Table(
            name=entity.table, columns=tuple(defined), key=(entity.key,), references=tuple(references)
        )
        return entity

    def add_tool(
        self,
        name: str,
        description: str,
        *given: Given,
        takes: Mapping[str, Kind] | None = None,
        guards: Iterable[Guard | None] = (),
        effects: Iterable[Insert | Update | Delete | None] = (),
        gives: Mapping[str, str] | Rows | None = None,
    ) -> str:
        """Add a tool, and return its name. Guards and effects that are `None` are left out."""
        rows = [each.argument() if isinstance(each, Entity) else each[1].argument(each[0]) for each in given]
        parameters = [parameter for parameter, _ in rows]
        for each, kind in (takes or {}).items():
            value_type, optional, choices = _read_kind(kind)
            note = "in dollars" if value_type == "money" else ""
            parameters.append(
                Parameter(
                    name=each, type=value_type, required=not optional, choices=choices, description=note
                )
            )
        self.tools.append(
            Tool(
                name=name,
                description=description,
                parameters=tuple(parameters),
                finds=tuple(find for _, find in rows),
                guards=tuple(filter(None, guards)),
                effects=tuple(filter(None, effects)),
                result=gives if isinstance(gives, Rows) else Record(fields=dict(gives or {})),
            )
        )
        return name

    def add_listing(
        self,
        name: str,
        description: str,
        entity: Entity,
        *given: Entity,
        shows: Sequence[str | tuple[str, str] | None],
        takes: Mapping[str, Kind] | None = None,
        where: str | None = None,
        order_by: Sequence[str] = (),
        page_size: int | None = None,
    ) -> str:
        """Add a tool that lists rows, by default those that refer to the `given` ones.

        It `shows` columns, or pairs of a name and an expression, and then the row's id.
        """
        shows = [*shows, NOTE] if entity.has_note else shows
        fields = dict((each, f"row.{each}") if isinstance(each, str) else each for each in shows if each)
        where = where or " and ".join(f"row.{each.key} == {each.key}" for each in given) or "True"
        rows = Rows(
            table=entity.table,
            where=where,
            fields=fields | {entity.key: f"row.{entity.key}"},
            order_by=tuple(order_by),
            page_size=page_size,
        )
        description += f" It gives {page_size} to a page." if page_size else ""
        self._fields[entity] = rows.fields
        return self.add_tool(name, description, *given, takes=takes, gives=rows)

    def add_detail(self, entity: Entity) -> None:
        """Add a tool that shows one row as its last listing does, so that a fact has one name everywhere."""
        fields = {
            name: re.sub(r"\brow\.", f"{entity.name}.", each) for name, each in self._fields[entity].items()
        }
        entity.detail_tool = self.add_tool(
            f"get_{entity.name}", f"Show one {entity.noun}.", entity, gives=fields
        )

    def add_reader(self, verb: str, entity: Entity, parent: Entity) -> None:
        """Add a tool that lists what has been recorded about a parent row."""
        shows = [column.name for column in self._tables[entity].columns[1:] if column.name != parent.key]
        description = f"List the {entity.nouns} of {parent.one}."
        self.add_listing(f"{verb}_{entity.table}", description, entity, parent, shows=shows)

    def always(self, description: str, expression: str) -> None:
        self._invariants[description] = Invariant(description=description, expression=expression)

    def conserve(self, description: str, expression: str) -> None:
        """State that a quantity never changes. Under a description already given, it adds to that one."""
        if earlier := self._invariants.get(description):
            expression = f"{earlier.expression} + {expression}"
        self._invariants[description] = Invariant(
            description=description, expression=expression, kind="conserved"
        )

    def build(self, name: str, description: str, origin: dict[str, Any]) -> World:
        spec = WorldSpec(
            name=name,
            description=description,
            today=self.today,
            tables=tuple(self._tables.values()),
            tools=tuple(self.tools),
            invariants=tuple(self._invariants.values()),
            policy=tuple(self.policy),
            origin=origin,
        )
        rows = {
            table.name: [
                {entity.key: row["id"]}
                | stored({column.name: row[column.name] for column in table.columns[1:]})
                for row in entity.rows
            ]
            for entity, table in self._tables.items()
        }
        return World(spec, build_image(spec, rows))


def _read_kind(kind: Any) -> tuple[Any, bool, tuple[str, ...]]:
    if isinstance(kind, tuple):
        return "text", False, kind
    return kind.removesuffix("?"), kind.endswith("?"), ()
