"""One row as a request names it, with the look-ups that lead from those words to its id."""

from dataclasses import dataclass, field
from typing import Any

from gym_agents.synthesis.english import with_article
from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tasks.drawing import Drawing
from gym_agents.synthesis.from_db.tools.entities import Entity, Key
from gym_agents.synthesis.plans import Found, Pick, Step
from gym_agents.worlds.script import Fact
from gym_agents.worlds.spec import Tool

RowId = tuple[str, Key]


@dataclass(slots=True)
class Mention:
    entity: Entity
    row: Row
    phrase: str
    ids: dict[str, Any]
    """The arguments that name the row to a tool."""
    short: str | None = None
    """The bare name, if it is enough."""
    known: dict[str, Pick] = field(default_factory=dict)
    """The fields that the look-ups show."""
    anchors: tuple[RowId, ...] = ()

    @property
    def about(self) -> list[RowId]:
        return [row_id(self.entity, self.row), *self.anchors]

    def pick(self, drawing: Drawing, name: str) -> Pick:
        """Read a field of the row, with a further look-up if none has shown it."""
        if name not in self.known:
            tool = drawing.tool("get", self.entity)
            self.known = fields_of(tool, Step(tool.name, self.ids).where()) | self.known
        return self.known[name]

    def fact(self, role: str | None = None) -> Fact:
        noun = role or self.entity.noun
        cues = (f"which {noun} you mean", f"which {noun}", noun, *(["name"] if self.entity.label else []))
        if role and self.short and not self.short.startswith(role):
            return Fact(text=f"The {role} is {self.short}.", cues=cues)
        lead = "" if role in (None, self.entity.noun) else f"For the {role}, "
        return Fact(text=f"{lead}I mean {self.phrase}.", cues=cues)


def row_id(entity: Entity, row: Row) -> RowId:
    return entity.table.name, entity.key_of(row)


def some(entity: Entity) -> str:
    """Speak of a row before saying which, as a customer's opening does."""
    return with_article(entity.noun)


def fields_of(tool: Tool, found: Found) -> dict[str, Pick]:
    return {name: found[name] for name in tool.result.fields}
