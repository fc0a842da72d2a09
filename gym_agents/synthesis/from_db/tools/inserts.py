"""The tool that adds a row."""

from dataclasses import dataclass

from gym_agents.synthesis.english import with_article
from gym_agents.synthesis.from_db.tools.arguments import (
    column_parameter,
    is_parent,
    link_parameters,
    lock_reason,
    locked_row,
    parent_exists,
)
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.reads import matching
from gym_agents.synthesis.from_db.tools.vocabulary import is_audit
from gym_agents.worlds.spec import Column, Guard, Insert, Record, Tool, Value

_MOST_ARGUMENTS = 7


@dataclass(frozen=True, slots=True)
class Form:
    """Where each value of a new row comes from."""

    links: list[Link]
    asked: list[Column]
    stamped: list[Column]
    """Set to today."""
    fixed: dict[str, Value]
    counter: str | None
    """A part of the key that counts up among the rows that share the rest."""
    locking: Link | None
    """The parent whose state may forbid the new row."""


def form_of(entity: Entity) -> Form | None:
    """Give nothing if a new row needs too many values, or one that no request could state."""
    table, state = entity.table, entity.state
    links = [
        link
        for link in entity.parents
        if link is entity.home or link.in_key or not table.column(link.columns[0]).nullable
    ]
    linked = [name for link in links for name in link.columns]
    counters = [name for name in table.key if name not in linked and table.column(name).type == "integer"]
    fixed = {state.column.name: next(each for each in state.words if each != state.locked)} if state else {}
    asked, stamped = [], []
    for column in table.columns:
        is_required = not column.nullable or column.name in table.key
        is_own = column.name in entity.label or (not entity.label and column in entity.dates[:1])
        if column.name in (*linked, *counters, *fixed) or not (is_required or is_own):
            continue
        is_date = column.type == "date" and not is_audit(entity.source.words[table.name, column.name])
        if column.name in entity.label or column in entity.details or is_date:
            asked.append(column)
        elif column.type == "date" or entity.source.kind(table.name, column.name) == "timestamp":
            stamped.append(column)
        else:
            return None
    if (
        len(set(linked)) < len(linked)
        or len(counters) > 1
        or not 0 < len(linked) + len(asked) <= _MOST_ARGUMENTS
    ):
        return None
    locking = next((link for link in links if link.is_plain and lock_reason(link.parent)), None)
    return Form(
        links, asked, stamped, fixed, None if table.generated_key else next(iter(counters), None), locking
    )


def add_tool(entity: Entity) -> Tool | None:
    if not (form := form_of(entity)):
        return None
    table = entity.table
    parameters = [each for link in form.links for each in link_parameters(link, required=True)]
    parameters += [column_parameter(entity, column, required=True) for column in form.asked]
    given = (*(name for link in form.links for name in link.columns), *(each.name for each in form.asked))
    values = {name: entity.fields[name] for name in given} | {
        name: repr(each) for name, each in form.fixed.items()
    }
    values |= {
        each.name: "today()" if each.type == "date" else "today() + ' 00:00:00'" for each in form.stamped
    }
    if form.counter:
        rest = [name for name in table.key if name != form.counter]
        siblings = matching("p", rest, [values[name] for name in rest])
        values[form.counter] = f"coalesce(max(p.{form.counter} for p in {table.name} if {siblings}), 0) + 1"
    # A bare `None` would turn a comparison into `IS NULL`.
    cells = {column.name: values.get(column.name, "coalesce(None, None)") for column in table.columns}
    guards = [*map(parent_exists, form.links)]
    guards += [Guard(require=check.given(cells), message=check.message) for check in entity.checks]
    if (link := form.locking) and (state := link.parent.state):
        is_locked = f"p.{state.column.name} == {state.locked!r}"
        locked = f"any({is_locked} for p in {link.parent.table.name} if {is_parent(link)})"
        message = f"Do not add {with_article(entity.noun)} for {locked_row(link.parent, state)}."
        guards.append(
            Guard(require=f"not {locked}", message=message, enforced=False, reason=lock_reason(link.parent))
        )
    return Tool(
        name=f"add_{entity.name}",
        description=f"Add {with_article(entity.noun)}.",
        parameters=tuple(parameters),
        guards=tuple(guards),
        effects=(Insert(table=table.name, values=values, name="found"),),
        result=Record(fields={entity.fields[name]: f"found.{name}" for name in table.key}),
    )
