"""The ways to name a row: by its name, by its number, within its parent, or through a child."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from gym_agents.synthesis.from_db.labels import is_sayable, label_of
from gym_agents.synthesis.from_db.source import Row
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, NoTask, require, said
from gym_agents.synthesis.from_db.tasks.mention import Mention, fields_of
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import MOST_LISTED, Link
from gym_agents.synthesis.plans import Found, Step
from gym_agents.worlds.spec import Tool


def mention(drawing: Drawing, entity: Entity, row: Row | None, hops: int = 2) -> Mention:
    """Name a row in one of the ways that work for it. With no `hops`, only its own name or number will do."""
    if row is None:
        raise NoTask
    ways: list[Callable[[Drawing, Entity, Row, int], Mention]] = [_by_name if entity.label else _by_number]
    if hops and not entity.label:
        ways.insert(drawing.rng.random() < 0.25 and not entity.is_line, _within_parent)
    if hops and drawing.rng.random() < 0.15:
        ways.insert(0, _from_child)
    for way in ways:
        with suppress(NoTask):
            return way(drawing, entity, row, hops)
    raise NoTask


def any_mention(drawing: Drawing, entity: Entity, hops: int = 2) -> Mention:
    return mention(drawing, entity, drawing.choice(entity.rows), hops)


def children_step(drawing: Drawing, link: Link, parent: Mention) -> Step:
    require(len(link.groups.get(link.parent.key_of(parent.row), ())) <= MOST_LISTED)
    return Step(drawing.tool("list", link).name, parent.ids)


def belonging(link: Link, parent: Mention) -> str:
    """Say whose children they are, as in `of the album "X"` or `whose manager is Ana Lee`."""
    if link.is_plain:
        return f"{link.preposition} {parent.phrase}"
    return f"whose {link.role} is {parent.short or parent.phrase}"


def _by_name(drawing: Drawing, entity: Entity, row: Row, hops: int) -> Mention:
    tool, name = drawing.tool("find", entity), _spoken_name(entity, row)
    parts = {entity.fields[column]: row[column] for column in entity.label}
    searched = entity.fields[entity.label[-1]]
    found = Step(tool.name, {searched: parts.pop(searched)}).where(**parts)
    phrase = f"{entity.noun} {name}" if entity.is_person else f"the {entity.noun} {name}"
    namesakes = entity.by_name[(label_of(row, entity.label) or "").casefold()]
    if len(namesakes) == 1:
        return replace(_listed(entity, row, phrase, tool, found), short=name)
    require(hops)
    link, other, clue = _parent_clue(drawing, entity, row, namesakes, tool)
    phrase = f"{phrase} ({link.role}: {_spoken_name(link.parent, other)})"
    return _listed(entity, row, phrase, tool, found.where(**clue))


def _by_number(drawing: Drawing, entity: Entity, row: Row, hops: int) -> Mention:
    require(entity.is_numbered and not entity.is_line)
    phrase = f"{entity.noun} {entity.key_of(row)[0]}"
    return Mention(entity, row, phrase, {entity.ids[0]: entity.key_of(row)[0]}, short=phrase)


def _within_parent(drawing: Drawing, entity: Entity, row: Row, hops: int) -> Mention:
    link = drawing.choice(each for each in entity.parents if ("list", each) in drawing.tools)
    link = entity.home if entity.home and (entity.is_line or entity.dates) else link
    is_nested = entity.is_line and (not link.parent.is_numbered or drawing.rng.random() < 0.4)
    parent = mention(drawing, link.parent, link.parent_of(row), hops - 1 if is_nested else 0)
    siblings, tool = link.groups[link.parent.key_of(parent.row)], drawing.tool("list", link)
    found, noun, whose = children_step(drawing, link, parent).where(), entity.noun, belonging(link, parent)
    number = entity.table.key[-1]
    if entity.dates and not entity.is_line:
        phrase, found = _dated(entity, row, siblings, whose, found)
    elif number.endswith(("number", "_no", "position")) and len(entity.table.key) > 1:
        phrase, found = f"{noun} {row[number]} {whose}", found.where(**{entity.fields[number]: row[number]})
    else:
        other_link, other, clue = _parent_clue(drawing, entity, row, siblings, tool)
        word = "at" if other_link.preposition == "at" else "for"
        which = f"{word} the {other_link.role} {_spoken_name(other_link.parent, other)}"
        order = (which, whose) if entity.is_line or link.preposition == "at" else (whose, which)
        phrase, found = f"the {noun} {' '.join(order)}", found.where(**clue)
    return replace(_listed(entity, row, phrase, tool, found), anchors=tuple(parent.about))


def _dated(entity: Entity, row: Row, siblings: list[Row], whose: str, found: Found) -> tuple[str, Found]:
    column, noun = entity.dates[0], entity.noun
    name, words, own = entity.fields[column.name], entity.words[column.name], row[column.name]
    days = sorted(str(each[column.name]) for each in siblings if each[column.name] is not None)
    require(days.count(str(own)) == 1 and len(days) == len(siblings))
    is_own_date = len(entity.dates) == 1 or words in (f"{noun} date", "created date")
    if own in (days[0], days[-1]) and len(days) > 1:
        end, found = ("latest", found.highest(name)) if own == days[-1] else ("earliest", found.lowest(name))
        phrase = f"the {end} {noun} {whose}" if is_own_date else f"the {noun} {whose} with the {end} {words}"
        return phrase, found
    require(column.type == "date")
    when = f"dated {said(column, own)}" if is_own_date else f"({words}: {said(column, own)})"
    return f"the {noun} {whose} {when}", found.where(**{name: own})


def _from_child(drawing: Drawing, entity: Entity, row: Row, hops: int) -> Mention:
    """As in `the manager of the department "Sales"`."""
    link = drawing.choice(each for each in entity.children if ("get", each.child) in drawing.tools)
    child = mention(drawing, link.child, drawing.choice(link.groups.get(entity.key_of(row), [])), 0)
    picks = (child.pick(drawing, link.child.fields[column]) for column in link.columns)
    return Mention(
        entity, row, f"the {link.role} of {child.phrase}", dict(zip(entity.ids, picks, strict=True))
    )


def _parent_clue(
    drawing: Drawing, entity: Entity, row: Row, rivals: list[Row], tool: Tool
) -> tuple[Link, Row, dict[str, str]]:
    """Find a parent whose name, as the tool shows it, is this row's alone."""
    for link in sorted(entity.parents, key=lambda each: each is not entity.home):
        if link.field in tool.result.fields and (parent := link.parent_of(row)):
            name = label_of(parent, link.parent.label) or ""
            names = (
                label_of(each, link.parent.label) or "" for each in filter(None, map(link.parent_of, rivals))
            )
            if [each.strip().casefold() for each in names].count(name.casefold()) == 1:
                return link, parent, {link.field: name}
    raise NoTask


def _spoken_name(entity: Entity, row: Row) -> str:
    name = label_of(row, entity.label) or ""
    require(is_sayable(name))
    if not entity.is_person:
        return f'"{name}"'
    # With three words, an agent could not know where the last name begins.
    require(name.count(" ") == 1)
    return name.title() if name.isupper() and name.isascii() else name


def _listed(entity: Entity, row: Row, phrase: str, tool: Tool, found: Found) -> Mention:
    return Mention(
        entity, row, phrase, {name: found[name] for name in entity.ids}, known=fields_of(tool, found)
    )
