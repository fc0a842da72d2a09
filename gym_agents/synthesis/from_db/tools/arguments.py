"""The parameters, guards and rules that the tools which write have in common."""

from gym_agents.synthesis.english import with_article
from gym_agents.synthesis.from_db.naming import identifiers, shortened
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import Link
from gym_agents.synthesis.from_db.tools.reads import id_parameters, matching
from gym_agents.synthesis.from_db.tools.states import State
from gym_agents.worlds.spec import Column, Guard, Parameter


def column_parameter(entity: Entity, column: Column, *, required: bool) -> Parameter:
    return Parameter(
        name=entity.fields[column.name], type=column.type, choices=column.choices, required=required
    )


def link_parameters(link: Link, *, required: bool) -> list[Parameter]:
    parameters = []
    for column, own in zip(link.columns, id_parameters(link.parent), strict=True):
        name = link.child.fields[column]
        description = "" if name == own.name else f"the {own.name} of the {link.role}"
        parameters.append(Parameter(name=name, type=own.type, description=description, required=required))
    return parameters


def is_parent(link: Link) -> str:
    return matching("p", link.parent.table.key, [link.child.fields[column] for column in link.columns])


def parent_exists(link: Link) -> Guard:
    exists = f"any(True for p in {link.parent.table.name} if {is_parent(link)})"
    require = f"{link.child.fields[link.columns[0]]} is None or {exists}"
    return Guard(require=require, message=f"There is no such {link.parent.noun}.")


def locked_row(entity: Entity, state: State) -> str:
    return (
        f"{with_article(entity.noun)} {'who' if entity.is_person else 'that'} is {state.words[state.locked]}"
    )


def lock_reason(entity: Entity) -> str | None:
    if entity.state is None or entity.state.locked is None:
        return None
    words = entity.state.words[entity.state.locked]
    return shortened(f"{entity.name}_{identifiers([words], 'state')[words]}")
