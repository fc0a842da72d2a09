"""One value to change, in the forms that a request, a customer and a plan need."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, NoTask, require, said
from gym_agents.synthesis.from_db.tasks.pointing import any_mention
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.worlds.script import Fact
from gym_agents.worlds.spec import Column, Value
from gym_agents.worlds.values import to_shown

_CHANGE_OF_MIND = 0.3


@dataclass(frozen=True, slots=True)
class Edit:
    column: str
    words: str
    stored: Value
    said: str
    argument: dict[str, Any]
    at_first: str | None = None
    """Another value, which a customer may ask for before changing their mind."""

    @property
    def fact(self) -> Fact:
        sentence = f"The {self.words} should be {{}}."
        return Fact(
            text=sentence.replace("{}", self.said),
            cues=(f"what the {self.words} should be", self.words, "value"),
            at_first=self.at_first and sentence.replace("{}", self.at_first),
        )


def edit_of(drawing: Drawing, entity: Entity, row: Row, part: Column | Link) -> Edit:
    """Draw a new value for a column, or a new parent for a link."""
    edit = _drawn(drawing, entity, row, part)
    if drawing.rng.random() < _CHANGE_OF_MIND:
        with suppress(NoTask):
            other = _drawn(drawing, entity, row, part)
            return replace(edit, at_first=other.said if other.stored != edit.stored else None)
    return edit


def stated(entity: Entity, column: Column, value: Value) -> Edit:
    argument = {entity.fields[column.name]: to_shown(value, column.type)}
    return Edit(column.name, entity.words[column.name], value, said(column, value), argument)


def _drawn(drawing: Drawing, entity: Entity, row: Row, part: Column | Link) -> Edit:
    if isinstance(part, Column):
        return stated(entity, part, drawing.new_value(entity, part, row))
    parent = any_mention(drawing, part.parent, 0)
    [column], [key], [pick] = part.columns, part.parent.key_of(parent.row), parent.ids.values()
    require(key != row[column] and not (part.parent is entity and _is_above(part, row, parent.row)))
    return Edit(column, part.role, key, parent.short or parent.phrase, {entity.fields[column]: pick})


def _is_above(link: Link, row: Row, other: Row | None) -> bool:
    """Nobody may come to report to themselves, or to someone who reports to them."""
    for _ in range(100):
        if other is None or other is row:
            break
        other = link.parent_of(other)
    return other is not None
