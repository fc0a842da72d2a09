"""The references between entities, and what people call them."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from gym_agents.synthesis.from_db.naming import identifiers, nouns_of
from gym_agents.synthesis.from_db.source import Row, Source, cells
from gym_agents.synthesis.from_db.tools.entities import Entity, Key
from gym_agents.synthesis.from_db.tools.vocabulary import preposition, role_for

PAGE_SIZE = 20
MOST_LISTED = 4 * PAGE_SIZE


@dataclass(eq=False)
class Link:
    """A reference from `child` to `parent`."""

    child: Entity = field(repr=False)
    parent: Entity = field(repr=False)
    columns: tuple[str, ...]
    role: str
    """What the parent is to the child, such as `manager`."""
    field: str
    """What results call the parent's name."""

    @property
    def is_plain(self) -> bool:
        """Whether "the tracks of an album" can only mean this link."""
        return self.role == self.parent.noun and self.parent is not self.child

    @property
    def preposition(self) -> str:
        if self.child.is_line:
            return "in" if self is self.child.home else "for"
        return preposition(self.child.noun, self.parent.noun)

    @property
    def in_key(self) -> bool:
        return set(self.columns) <= set(self.child.table.key)

    @property
    def is_movable(self) -> bool:
        table = self.child.table
        others = [link.columns for link in self.child.parents if link is not self]
        is_shared = any(set(group) & set(self.columns) for group in (table.key, *table.unique, *others))
        return len(self.columns) == 1 and not is_shared and len(self.parent.rows) > 1

    @cached_property
    def groups(self) -> dict[Key, list[Row]]:
        """The child's rows, by their parent's key."""
        groups = defaultdict(list)
        for row in self.child.rows:
            if None not in (key := cells(row, self.columns)):
                groups[key].append(row)
        return dict(groups)

    @cached_property
    def is_listable(self) -> bool:
        sizes = list(map(len, self.groups.values()))
        return max(sizes, default=0) > 1 and statistics.median_low(sizes) <= MOST_LISTED

    def parent_of(self, row: Row) -> Row | None:
        return self.parent.by_key.get(cells(row, self.columns))


def entities_of(source: Source) -> list[Entity]:
    """Give an entity for each table that has rows."""
    names = nouns_of(source.tables)
    entities = {
        name: Entity(source, table, names[name]) for name, table in source.tables.items() if source.rows[name]
    }
    for entity in entities.values():
        references = [each for each in entity.table.references if each.table in entities]
        for reference in references:
            parent = entities[reference.table]
            is_only_link = sum(each.table == reference.table for each in references) == 1
            words = source.words[entity.table.name, reference.columns[-1]]
            is_composite = len(reference.columns) > 1 and is_only_link
            role = parent.noun if is_composite else role_for(words, parent.noun, is_only_link=is_only_link)
            if any(link.role == role for link in entity.parents):
                role = f'"{words}" {parent.noun}'
            taken = [*entity.fields.values(), *(link.field for link in entity.parents)]
            plain = identifiers([role], "field")[role]
            wanted = f" {plain} name" if plain in taken else f" {plain}"
            name = identifiers([*taken, wanted], "field")[wanted]
            link = Link(entity, parent, reference.columns, role, name)
            entity.parents.append(link)
            parent.children.append(link)
    # A name such as `w_id` gives way to the parent's own, which may have come from its parent in turn.
    links = [link for entity in entities.values() for link in entity.parents]
    for link in links * 3:
        for column, name in zip(link.columns, link.parent.ids, strict=True):
            if re.fullmatch(r"([a-z]{1,2}_)+id", link.child.fields[column]):
                link.child.rename(column, name)
    return list(entities.values())
