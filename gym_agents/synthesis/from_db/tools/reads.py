"""The tools that look rows up: by name, by id, and by parent."""

from collections.abc import Sequence

from gym_agents.synthesis.english import plural, with_article
from gym_agents.synthesis.from_db.labels import label_expression
from gym_agents.synthesis.from_db.naming import shortened
from gym_agents.synthesis.from_db.tools.entities import Entity
from gym_agents.synthesis.from_db.tools.links import PAGE_SIZE, Link
from gym_agents.worlds.spec import Find, Parameter, Record, Rows, Tool

_MOST_PARENTS_NAMED = 2


def find_tool(entity: Entity) -> Tool:
    """People are found by their last name."""
    column = entity.label[-1]
    where = f"same(row.{column}, {entity.fields[column]})"
    return Tool(
        name=f"find_{plural(entity.name)}",
        description=f"List the {entity.nouns} with exactly this {entity.words[column]}.",
        parameters=(Parameter(name=entity.fields[column], type="text"),),
        result=Rows(table=entity.table.name, where=where, fields=_listed(entity, None), page_size=PAGE_SIZE),
    )


def list_tool(link: Link) -> Tool:
    child, parent = link.child, link.parent
    one = with_article(parent.noun)
    relation = f"{link.preposition} {one}" if link.is_plain else f"whose {link.role} is this {parent.noun}"
    where = matching("row", link.columns, parent.ids)
    return Tool(
        name=shortened(f"list_{plural(child.name)}_by_{link.field.removesuffix('_name')}"),
        description=f"List the {child.nouns} {relation}.",
        parameters=id_parameters(parent),
        finds=(find_row(parent),),
        result=Rows(table=child.table.name, where=where, fields=_listed(child, link), page_size=PAGE_SIZE),
    )


def get_tool(entity: Entity) -> Tool:
    fields = {name: f"found.{column}" for column, name in entity.fields.items()}
    fields |= {link.field: _parent_name(link, "found") for link in entity.parents if link.parent.label}
    return Tool(
        name=f"get_{entity.name}",
        description=f"Show all that is stored about one {entity.noun}.",
        parameters=id_parameters(entity),
        finds=(find_row(entity),),
        result=Record(fields=fields),
    )


def id_parameters(entity: Entity) -> tuple[Parameter, ...]:
    table = entity.table
    return tuple(Parameter(name=entity.fields[name], type=table.column(name).type) for name in table.key)


def find_row(entity: Entity) -> Find:
    where = matching("row", entity.table.key, entity.ids)
    return Find(
        name="found", table=entity.table.name, where=where, missing=f"There is no such {entity.noun}."
    )


def matching(row: str, columns: Sequence[str], values: Sequence[str]) -> str:
    return " and ".join(f"{row}.{column} == {value}" for column, value in zip(columns, values, strict=True))


def _listed(entity: Entity, within: Link | None) -> dict[str, str]:
    """Describing fields come before the ids: small models cannot pick the right row otherwise."""
    links = [link for link in entity.parents if link is not within and link.parent.label]
    links.sort(key=lambda link: link is not entity.home)
    fields = {entity.fields[column]: f"row.{column}" for column in entity.label}
    fields |= {link.field: _parent_name(link, "row") for link in links[:_MOST_PARENTS_NAMED]}
    columns = (*(column.name for column in entity.shown), *entity.table.key)
    return fields | {entity.fields[column]: f"row.{column}" for column in columns}


def _parent_name(link: Link, row: str) -> str:
    table = link.parent.table
    joined = matching("p", table.key, [f"{row}.{column}" for column in link.columns])
    return f"first({label_expression('p', link.parent.label)} for p in {table.name} if {joined})"
