"""Chooses the tools of a world, the most useful first, until a prompt would grow too long."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.inserts import add_tool, form_of
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.reads import find_tool, get_tool, list_tool
from gym_agents.synthesis.from_db.tools.writes import delete_tool, movable_links, state_tool, update_tool
from gym_agents.worlds.spec import Tool

Slot = tuple[str, Entity | Link]
"""A kind of tool, and what it is for."""
Toolbox = dict[Slot, Tool]

MOST_TOOLS = 40

_MAKERS: dict[str, Callable[[Any], Tool | None]] = {
    "find": find_tool,
    "list": list_tool,
    "get": get_tool,
    "update": update_tool,
    "state": state_tool,
    "add": add_tool,
    "delete": delete_tool,
}


def choose_tools(entities: Sequence[Entity]) -> Toolbox:
    """A tool comes with the look-ups that lead to its arguments, also those of other tables."""

    @cache
    def make(slot: Slot) -> Tool | None:
        return _MAKERS[slot[0]](slot[1])

    ranked = sorted(entities, key=_interest, reverse=True)
    wishes = [(rank + delay, slots) for rank, entity in enumerate(ranked) for delay, slots in _wishes(entity)]
    chosen: Toolbox = {}
    for _, slots in sorted(wishes, key=lambda wish: wish[0]):
        tools = {slot: tool for slot in slots if slot and (tool := make(slot))}
        grown = chosen | tools
        is_distinct = len({tool.name for tool in grown.values()}) == len(grown)
        if len(tools) == len(set(slots)) and is_distinct and len(grown) <= MOST_TOOLS:
            chosen = grown
    return dict(
        sorted(chosen.items(), key=lambda item: (owner_of(item[0]).name, list(_MAKERS).index(item[0][0])))
    )


def owner_of(slot: Slot) -> Entity:
    return slot[1].child if isinstance(slot[1], Link) else slot[1]


def _interest(entity: Entity) -> float:
    links = len(entity.parents) + len(entity.children)
    has_money = any(column.type == "money" for column in entity.details)
    extras = 4 * bool(entity.state) + 2 * has_money + 2 * entity.is_pairing
    return min(math.log2(len(entity.rows)), 8) + min(len(entity.details), 3) + min(links, 4) + extras


def _wishes(entity: Entity) -> Iterator[tuple[int, list[Slot | None]]]:
    """Yield sets of tools that are only of use together, each with how long it can wait."""
    parents = [slot for link in entity.parents for slot in _reach(link.parent)]
    if entity.is_pairing:
        yield 0, [("add", entity), *parents]
        yield 1, [("delete", entity), *parents]
    elif entity.details or entity.state or (entity.parents and (entity.label or len(entity.parents) > 1)):
        seen: list[Slot | None] = [("get", entity), *_reach(entity)]
        targets = [slot for link in movable_links(entity) for slot in _reach(link.parent)]
        yield 0, seen
        yield -2, [("state", entity), *seen]
        yield 1, [("update", entity), *seen, *targets]
        yield 6, [("delete", entity), *seen]
        if form := form_of(entity):
            needs = [slot for link in form.links for slot in _reach(link.parent)]
            locks: list[Slot] = [("get", form.locking.parent)] if form.locking else []
            yield 0 if form.locking else 4, [("add", entity), *needs, *locks]
    has_content = entity.details or entity.label or entity.state or len(entity.parents) > 1
    for link in entity.parents:
        is_named = link is entity.home or link.parent.label or link.parent.is_numbered
        if link.is_listable and has_content and is_named:
            delay = 1 if link is entity.home else 5 if link.is_plain else 3
            yield delay, [("list", link), *_reach(link.parent)]


def _reach(entity: Entity, hops: int = 2) -> list[Slot | None]:
    """List the look-ups that lead from a request's words to a row's id. `None` means that none do."""
    if entity.label:
        return [("find", entity)]
    if hops and entity.home and entity.home.is_listable:
        above = _reach(entity.home.parent, hops - 1)
        if None not in above:
            return [("list", entity.home), *above]
    return [] if entity.is_numbered else [None]
