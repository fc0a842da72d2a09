"""What tasks are drawn from: tools, rows, and values that a request can state."""

import datetime
import math
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from gym_agents.synthesis.english import spoken_date
from gym_agents.synthesis.from_db.invention.values import invent_value
from gym_agents.synthesis.from_db.labels import is_sayable
from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.toolbox import Toolbox, owner_of
from gym_agents.worlds.spec import Column, Tool, Value
from gym_agents.worlds.values import to_shown

Item = TypeVar("Item")

_PERSONAL = re.compile(r"mail|phone|fax|user_?name")


class NoTask(Exception):
    """This draw cannot be made into a task."""


def require(condition: object) -> None:
    if not condition:
        raise NoTask


@dataclass(frozen=True, slots=True)
class Drawing:
    tools: Toolbox
    entities: list[Entity]
    """Those that tasks may be about."""
    rng: random.Random

    def choice(self, items: Iterable[Item]) -> Item:
        require(listed := items if isinstance(items, list) else list(items))
        return self.rng.choice(listed)

    def tool(self, kind: str, owner: Entity | Link) -> Tool:
        require((kind, owner) in self.tools)
        return self.tools[kind, owner]

    def owner(self, kind: str) -> Any:
        """Draw the entity or link of a tool of this kind. Larger tables are drawn more often."""
        require(slots := [slot for slot in self.tools if slot[0] == kind and owner_of(slot) in self.entities])
        weights = [min(math.sqrt(len(owner_of(slot).rows)), 12) for slot in slots]
        return self.rng.choices(slots, weights)[0][1]

    def invented(self, entity: Entity, column: Column, row: Row) -> Value:
        return invent_value(entity.source, entity.table.name, column, row, self.rng)

    def new_value(self, entity: Entity, column: Column, row: Row) -> Value:
        """Draw a value that would suit a row in place of its own. Most are another row's."""
        value = self.choice(entity.rows)[column.name]
        if column.choices:
            value = self.choice(column.choices)
        elif column.type == "boolean":
            value = int(not row[column.name])
        elif column.type == "text" and _PERSONAL.search(column.name):
            value = self._personal(entity, column, row)
        elif column.type == "date":
            require(day := row[column.name] or value)
            shifted = datetime.date.fromisoformat(str(day)).toordinal() + self.rng.randint(1, 14)
            value = str(datetime.date.fromordinal(min(shifted, datetime.date.max.toordinal())))
        require(is_stateable(value) and str(value).casefold() != str(row[column.name]).casefold())
        return value

    def threshold(self, column: Column, rows: list[Row]) -> int | float:
        """Draw a round number near one of the rows' values, as an agent would read it."""
        value = to_shown(self.choice(rows)[column.name], column.type)
        if not isinstance(value, int | float) or not value or "year" in column.name:
            raise NoTask
        rounded = float(f"{value:.1g}" if abs(value) < 10 else f"{value:.2g}")
        require(is_stateable(rounded))
        return int(rounded) if rounded.is_integer() else rounded

    def _personal(self, entity: Entity, column: Column, row: Row) -> Value:
        """No two people share a phone number: vary the row's own, or make one up."""
        own = str(row[column.name])
        if "mail" not in column.name and re.search(r"\d{2}$", own):
            return f"{own[:-2]}{self.rng.randrange(100):02}"
        require("@" in own or row[column.name] is None)
        return self.invented(entity, column, row)


def is_stateable(value: Value) -> bool:
    return is_sayable(value) and not (
        isinstance(value, float) and (round(value, 4) != value or "e" in str(value))
    )


def is_quantity(column: Column) -> bool:
    is_name = re.search(r"(^|_)(number|no|code|year|zip|extension)$", column.name)
    return column.type in ("money", "integer", "real") and not is_name


def said(column: Column, value: Value) -> str:
    """Write a stored value as a request does."""
    shown = to_shown(value, column.type)
    if column.type == "date":
        return f"{spoken_date(str(value))}, {str(value)[:4]}"
    if column.type == "money":
        return f"{shown:,.2f}"
    if isinstance(shown, bool):
        return str(shown).lower()
    if isinstance(shown, str):
        return f'"{shown}"'
    return said_number(shown or 0) if is_quantity(column) else str(shown)


def said_number(number: int | float) -> str:
    return f"{number:,.0f}" if number == int(number) and abs(number) < 2**53 else str(number)
