"""The same change to several of a parent's children."""

import re

from gym_agents.synthesis.english import capitalised
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, require
from gym_agents.synthesis.from_db.tasks.edits import edit_of
from gym_agents.synthesis.from_db.tasks.families import Family, any_family, narrowed
from gym_agents.synthesis.from_db.tasks.jobs import Job, changed, key_cells
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.writes import movable_links
from gym_agents.synthesis.plans import Pick, Step, Worded
from gym_agents.synthesis.proposal import deleted
from gym_agents.worlds.spec import Column
from gym_agents.worlds.values import to_shown

_MOST_WRITES = 10
_LEAD = "I need your help with several records. "
_SET_TOGETHER = re.compile(r"price|rate|discount|limit|level|fee|freight|commission|shelf|priority|duration")


def update_several(drawing: Drawing) -> Job:
    family = _batch(drawing)
    child, link = family.link.child, family.link
    tool = drawing.tool("update", child)
    columns = [each for each in child.settable if each.choices or _SET_TOGETHER.search(each.name)]
    options: list[Column | Link] = [
        *columns,
        *(each for each in movable_links(child) if each.parent is not child or each is link),
    ]
    part = drawing.choice(options)
    edit = edit_of(drawing, child, family.rows[0], part)
    require(all(row[edit.column] != edit.stored for row in family.rows) and edit.column != family.tested)
    require(not (link.parent is child and any(child.key_of(row) == (edit.stored,) for row in family.rows)))
    if child.state:
        require(all(row[child.state.column.name] not in (None, child.state.locked) for row in family.rows))
    action, vague = f"set the {edit.words} of <> to {edit.said}", f"change the {edit.words} of <>"
    if isinstance(part, Link) and part.is_plain:
        article = "" if part.parent.is_person else "the "
        action, vague = f"move <> to {article}{part.role} {edit.said}", f"move <> to another {part.role}"
    return Job(
        f"update_several_{child.name}",
        _request(family, family.phrase, action),
        _LEAD + _request(family, family.kind, vague),
        [family.parent.fact(f"present {link.role}" if part is link else link.role), edit.fact],
        family.about,
        [Step(tool.name, _each(family) | edit.argument)],
        [changed(child, row, {edit.column: edit.stored}) for row in family.rows],
    )


def mark_several(drawing: Drawing) -> Job:
    family = _batch(drawing)
    child, state = family.link.child, family.link.child.state
    tool = drawing.tool("state", child)
    assert state
    end, column = drawing.choice(state.words), state.column
    require(all(state.path(row[column.name], end) == [end] for row in family.rows))
    words = state.words[end]
    action = f'set the {child.words[column.name]} of <> to "{words}"'
    action = f"mark <> as {words}" if column.type == "boolean" or state.moves else action
    return Job(
        f"mark_several_{child.name}",
        _request(family, family.phrase, action),
        _LEAD + _request(family, family.kind, action),
        [family.parent.fact(family.link.role)],
        family.about,
        [
            Step(
                tool.name,
                _each(family) | {child.fields[column.name]: Worded(to_shown(end, column.type), words)},
            )
        ],
        [changed(child, row, {column.name: end}) for row in family.rows],
    )


def delete_several(drawing: Drawing) -> Job:
    family = _batch(drawing)
    child = family.link.child
    tool = drawing.tool("delete", child)
    require(not child.is_pairing)
    return Job(
        f"delete_several_{child.name}",
        _request(family, family.phrase, "delete <>"),
        _LEAD + _request(family, family.kind, "delete <>"),
        [family.parent.fact(family.link.role)],
        family.about,
        [Step(tool.name, _each(family))],
        [deleted(child.table.name, key_cells(child, row)) for row in family.rows],
    )


def _batch(drawing: Drawing) -> Family:
    family = any_family(drawing)
    if len(family.rows) > _MOST_WRITES or drawing.rng.random() < 0.5:
        family = narrowed(drawing, family)
    require(len(family.rows) <= _MOST_WRITES)
    return family


def _each(family: Family) -> dict[str, Pick]:
    return {name: family.found.each(name) for name in family.link.child.ids}


def _request(family: Family, children: str, action: str) -> str:
    """`action` has `<>` where the rows are named."""
    if not family.tested:
        return f"{capitalised(action.replace('<>', f'all {children}'))}."
    return f"Among {children}, {action.replace('<>', f'those with {family.having}')}."
