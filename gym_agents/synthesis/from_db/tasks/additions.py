"""Rows to add and to remove."""

import re
from typing import Any

from gym_agents.synthesis.english import joined, with_article
from gym_agents.synthesis.from_db.labels import label_of
from gym_agents.synthesis.from_db.reading.catalog import TODAY
from gym_agents.synthesis.from_db.source import Row, cells
from gym_agents.synthesis.from_db.tasks.drawing import Drawing, is_quantity, is_stateable, require
from gym_agents.synthesis.from_db.tasks.edits import stated
from gym_agents.synthesis.from_db.tasks.jobs import Job, key_cells
from gym_agents.synthesis.from_db.tasks.mention import Mention, row_id, some
from gym_agents.synthesis.from_db.tasks.pointing import any_mention, mention
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.inserts import Form, form_of
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.plans import Step
from gym_agents.synthesis.proposal import deleted
from gym_agents.worlds.changes import Change
from gym_agents.worlds.script import Fact


def add_row(drawing: Drawing) -> Job:
    entity = drawing.owner("add")
    form = form_of(entity)
    assert form
    parents = {
        link: any_mention(drawing, link.parent, int(link is entity.home and not link.parent.label))
        for link in form.links
    }
    row = _new_row(drawing, entity, form, parents)
    edits = [stated(entity, column, row[column.name]) for column in form.asked]
    arguments = _parent_ids(parents) | {
        name: value for each in edits for name, value in each.argument.items()
    }
    facts = [parent.fact(link.role) for link, parent in parents.items()]
    facts += [
        Fact(text=f"The {each.words} is {each.said}.", cues=(f"the {each.words}", each.words))
        for each in edits
    ]
    if entity.is_pairing:
        holder, member = _ends(entity, parents)
        request = f"{drawing.choice(('Add', 'Please add'))} {member.phrase} to {holder.phrase}."
        opening = f"I'd like to add {some(member.entity)} to {some(holder.entity)}."
    else:
        request, opening = _addition(entity, form, parents, row), f"I'd like to add {some(entity)}."
    key = key_cells(entity, row)
    values: Row = {name: value for name, value in row.items() if name not in key and value is not None}
    owners = [parent for link, parent in parents.items() if link in (entity.home, form.locking)]
    return Job(
        f"add_{entity.name}",
        request,
        opening,
        facts,
        [each for parent in owners for each in parent.about]
        or [(entity.table.name, cells(row, entity.label))],
        [Step(drawing.tool("add", entity).name, arguments)],
        [Change(kind="insert", table=entity.table.name, key=key, values=values)],
        lockable=parents[form.locking] if form.locking else None,
    )


def delete_row(drawing: Drawing) -> Job:
    entity = drawing.owner("delete")
    row, tool = drawing.choice(entity.rows), drawing.tool("delete", entity).name
    changes = [deleted(entity.table.name, key_cells(entity, row))]
    if entity.is_pairing:
        parents = {link: mention(drawing, link.parent, link.parent_of(row), 0) for link in entity.parents}
        holder, member = _ends(entity, parents)
        request = f"{drawing.choice(('Remove', 'Please remove'))} {member.phrase} from {holder.phrase}."
        opening = f"I'd like to remove {some(member.entity)} from {some(holder.entity)}."
        facts = [parent.fact(link.role) for link, parent in parents.items()]
        about, ids = [row_id(entity, row), *holder.about], _parent_ids(parents)
    else:
        target = mention(drawing, entity, row)
        request = drawing.choice(("Delete {}.", "Please remove {} from the records.")).format(target.phrase)
        opening, facts, about, ids = (
            f"I'd like to delete {some(entity)}.",
            [target.fact()],
            target.about,
            target.ids,
        )
    return Job(f"delete_{entity.name}", request, opening, facts, about, [Step(tool, ids)], changes)


def _new_row(drawing: Drawing, entity: Entity, form: Form, parents: dict[Link, Mention]) -> Row:
    """Values come from one row that is there, so that they suit each other. The name is new."""
    table, model = entity.table, drawing.choice(entity.rows)
    row: Row = dict.fromkeys(entity.fields) | form.fixed
    row |= {each.name: str(TODAY) if each.type == "date" else f"{TODAY} 00:00:00" for each in form.stamped}
    for link, parent in parents.items():
        row.update(zip(link.columns, link.parent.key_of(parent.row), strict=True))
    for column in sorted(form.asked, key=lambda each: each.name not in entity.label):
        is_own = column.name in entity.label or (column.type == "text" and "mail" in column.name)
        row[column.name] = drawing.invented(entity, column, row) if is_own else model[column.name]
        require(is_stateable(row[column.name]))
    if table.generated_key:
        row[table.generated_key] = -1
    elif form.counter:
        rest = tuple(name for name in table.key if name != form.counter)
        numbers = [
            int(str(each[form.counter])) for each in entity.rows if cells(each, rest) == cells(row, rest)
        ]
        row[form.counter] = max(numbers, default=0) + 1
    require(not (entity.label and (label_of(row, entity.label) or "").casefold() in entity.by_name))
    require(entity.key_of(row) not in entity.by_key and entity.keeps_checks(row))
    for group in table.unique:
        require(
            None in cells(row, group) or all(cells(each, group) != cells(row, group) for each in entity.rows)
        )
    return row


def _addition(entity: Entity, form: Form, parents: dict[Link, Mention], row: Row) -> str:
    """As in `Add an album called "X" by the artist "Y".`"""
    head, details, asked = f"Add {some(entity)}", [], form.asked
    if entity.label and re.search("(?<!user)name|title|last", entity.label[-1]):
        name = label_of(row, entity.label)
        head += f" named {name}" if entity.is_person else f' called "{name}"'
        asked = [column for column in asked if column.name not in entity.label]
    for link, parent in parents.items():
        if link is entity.home and link.is_plain:
            word = {"of": "for", "with": "for", "in": "to", "on": "to"}.get(
                link.preposition, link.preposition
            )
            head += f" {word} {parent.phrase}"
        elif link.is_plain and not link.parent.is_person:
            details.append(parent.phrase)
        else:
            details.append(f"{parent.short or parent.phrase} as the {link.role}")
    for column in asked:
        edit = stated(entity, column, row[column.name])
        if edit.words.startswith("number of "):
            details.append(f"{edit.said} {edit.words.removeprefix('number of ')}")
        elif is_quantity(column):
            details.append(f"{with_article(edit.words)} of {edit.said}")
        else:
            details.append(f"the {edit.words} {edit.said}")
    if not details:
        return f"{head}."
    comma = "," if parents else ""
    return f"{head}{comma} with {joined(details)}."


def _ends(entity: Entity, parents: dict[Link, Mention]) -> tuple[Mention, Mention]:
    """Give the side of a pairing that holds the other, such as the playlist, and then the other."""
    require(all(link.is_plain for link in parents))
    holder, member = sorted(parents, key=lambda link: link is not entity.home)
    return parents[holder], parents[member]


def _parent_ids(parents: dict[Link, Mention]) -> dict[str, Any]:
    return {
        link.child.fields[column]: value
        for link, parent in parents.items()
        for column, value in zip(link.columns, parent.ids.values(), strict=True)
    }
