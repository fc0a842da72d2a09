"""The tools that change rows. A table's checks are their guards, and a locked state is a rule to keep."""

import re

from gym_agents.synthesis.english import capitalised, joined, with_article
from gym_agents.synthesis.from_db.naming import shortened
from gym_agents.synthesis.from_db.tools.arguments import (
    column_parameter,
    link_parameters,
    lock_reason,
    locked_row,
    parent_exists,
)
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.reads import find_row, id_parameters
from gym_agents.worlds.spec import Delete, Guard, Parameter, Tool, Update

_MOST_MOVABLE = 2


def movable_links(entity: Entity) -> list[Link]:
    """A line stays in its invoice, but a customer may get another support rep."""
    links = [link for link in entity.parents if link.is_movable and link.parent.label]
    is_named = entity.label and not re.search(r"(^|_)(id|no|number)$", entity.label[-1])
    links = [link for link in links if is_named or not (link is entity.home or entity.is_line)]
    return sorted(links, key=lambda link: (link.is_plain, not link.is_listable))[:_MOST_MOVABLE]


def update_tool(entity: Entity) -> Tool | None:
    links = movable_links(entity)
    parameters = [column_parameter(entity, column, required=False) for column in entity.settable]
    parameters += [each for link in links for each in link_parameters(link, required=False)]
    if not parameters:
        return None
    columns = [*(column.name for column in entity.settable), *(link.columns[0] for link in links)]
    given = " or ".join(f"{parameter.name} is not None" for parameter in parameters)
    guards = [Guard(require=given, message="Give at least one value to change."), *map(parent_exists, links)]
    guards += [
        Guard(
            require=f"coalesce({entity.fields[link.columns[0]]} != {entity.ids[0]}, True)",
            message=f"{capitalised(with_article(entity.noun))} cannot be its own {link.role}.",
        )
        for link in links
        if link.parent is entity
    ]
    if entity.state and (reason := lock_reason(entity)):
        require = f"coalesce(found.{entity.state.column.name} != {entity.state.locked!r}, True)"
        message = f"Do not use update_{entity.name} on {locked_row(entity, entity.state)}."
        guards.append(Guard(require=require, message=message, enforced=False, reason=reason))
    values = {name: f"coalesce({entity.fields[name]}, found.{name})" for name in columns}
    description = f"Change one {entity.noun}. Give only the values that change."
    return _changing(entity, f"update_{entity.name}", description, parameters, guards, values)


def state_tool(entity: Entity) -> Tool | None:
    if not (state := entity.state):
        return None
    column, name = state.column.name, entity.fields[state.column.name]
    choices = tuple(map(str, state.words)) if state.column.type == "text" else ()
    moves = [
        f"(found.{column} == {start!r} and {name} in {list(ends)!r})"
        for start, ends in (state.moves or {}).items()
        if ends
    ]
    message = (
        f"The {entity.words[column]} of this {entity.noun} cannot go from its present value to that one."
    )
    guards = [Guard(require=" or ".join(moves), message=message)] if moves else []
    description = f"Set the {entity.words[column]} of one {entity.noun}."
    parameter = Parameter(name=name, type=state.column.type, choices=choices)
    tool = f"set_{entity.name}_{name.removeprefix(f'{entity.name}_')}"
    return _changing(entity, shortened(tool), description, [parameter], guards, {column: name})


def moves_in_words(entity: Entity) -> list[str]:
    """Give the sentence of the policy that states a status's moves, if it has any."""
    if not (entity.state and entity.state.moves):
        return []
    moves = [
        f"{start} to {joined(list(map(str, ends)), 'or')}"
        for start, ends in entity.state.moves.items()
        if ends
    ]
    subject = f"The {entity.words[entity.state.column.name]} of {with_article(entity.noun)}"
    return [f"{subject} moves one step at a time: {'; '.join(moves)}."]


def delete_tool(entity: Entity) -> Tool | None:
    """Only for a table that nothing refers to, so that one row's deletion is the whole change."""
    if entity.children:
        return None
    find = find_row(entity)
    return Tool(
        name=f"delete_{entity.name}",
        description=f"Delete one {entity.noun}.",
        parameters=id_parameters(entity),
        finds=(find,),
        effects=(Delete(table=find.table, where=find.where),),
    )


def _changing(
    entity: Entity,
    name: str,
    description: str,
    parameters: list[Parameter],
    guards: list[Guard],
    values: dict[str, str],
) -> Tool:
    find, after = find_row(entity), {column: f"found.{column}" for column in entity.fields} | values
    checks = [check for check in entity.checks if values.keys() & check.columns]
    return Tool(
        name=name,
        description=description,
        parameters=(*id_parameters(entity), *parameters),
        finds=(find,),
        guards=(*guards, *(Guard(require=check.given(after), message=check.message) for check in checks)),
        effects=(Update(table=find.table, where=find.where, values=values),),
    )
