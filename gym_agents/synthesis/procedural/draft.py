"""A world while patterns add tables, tools and invariants to it."""

import datetime
import random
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
Given = Entity | tuple[str, Entity]
"""A row that a tool is given by its id, with a prefix for the parameter if it takes two of a kind."""

_FIRST_DAY = datetime.date(2025, 1, 6)


def draw_today(rng: random.Random) -> datetime.date:
    return _FIRST_DAY + datetime.timedelta(rng.randrange(330))


@dataclass
class Draft:
    rng: random.Random
    today: datetime.date
    tools: list[Tool] = field(default_factory=list)
    policy: list[str] = field(default_factory=list)
    _tables: dict[Entity, Table] = field(default_factory=dict)
    _invariants: list[Invariant] = field(default_factory=list)

    def day(self, days_from_today: int = 0) -> str:
        return (self.today + datetime.timedelta(days_from_today)).isoformat()

    def add_table(
        self,
        noun: str,
        rows: list[Row],
        /,
        *,
        first_id: tuple[int, int] = (1000, 8000),
        **columns: Any,
    ) -> Entity:
        """Add a table with a generated key. A column is a `Kind`, or the entity that it refers to.

        `(entity,)` is an optional reference, and `(None,)` one to the table itself. Rows get their ids in a
        shuffled order, so that neither id nor place in a list tells them apart.
        """
        entity, start = Entity(noun, rows), self.rng.randint(*first_id)
        for offset, row in enumerate(self.rng.sample(rows, len(rows))):
            row["id"] = start + offset
        defined, references = [Column(name=entity.key, type="integer")], []
        for name, kind in columns.items():
            is_optional = isinstance(kind, tuple) and not isinstance(kind[0], str)
            if is_optional or isinstance(kind, Entity):
                parent = (kind[0] or entity) if is_optional else kind
                references.append(Reference(columns=(name,), table=parent.table))
                kind = "integer?" if is_optional else "integer"
            value_type, optional, choices = _read_kind(kind)
            defined.append(Column(name=name, type=value_type, nullable=optional, choices=choices))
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
        return self.add_tool(name, description, *given, takes=takes, gives=rows)

    def always(self, description: str, expression: str) -> None:
        self._invariants.append(Invariant(description=description, expression=expression))

    def conserve(self, description: str, expression: str) -> None:
        self._invariants.append(Invariant(description=description, expression=expression, kind="conserved"))

    def build(self, name: str, description: str, origin: dict[str, Any]) -> World:
        spec = WorldSpec(
            name=name,
            description=description,
            today=self.today,
            tables=tuple(self._tables.values()),
            tools=tuple(self.tools),
            invariants=tuple(self._invariants),
            policy=tuple(self.policy),
            origin=origin,
        )
        rows = {
            entity.table: [stored(row) | {entity.key: row["id"]} for row in entity.rows]
            for entity in self._tables
        }
        return World(spec, build_image(spec, rows))


def _read_kind(kind: Any) -> tuple[Any, bool, tuple[str, ...]]:
    if isinstance(kind, tuple):
        return "text", False, kind
    return kind.removesuffix("?"), kind.endswith("?"), ()
