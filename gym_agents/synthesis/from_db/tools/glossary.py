"""Tells an agent what the names mean that could not keep the database's own words."""

from collections.abc import Iterator

from gym_agents.synthesis.from_db.naming import is_recognisable, singular
from gym_agents.synthesis.from_db.tools.entities import Entity


def glossary(entity: Entity) -> Iterator[str]:
    """Requests use the database's words, in any script, and tools can only use ASCII."""
    table, words = entity.table, entity.source.words
    meanings = {
        entity.fields[column.name]: f'"{entity.words[column.name]}"'
        for column in table.columns
        if not is_recognisable(column.name, words[table.name, column.name])
    }
    meanings |= {
        link.field: f'the name of the "{link.role}"'
        for link in entity.parents
        if link.parent.label and not is_recognisable(link.field.removesuffix("_name"), link.role)
    }
    if not is_recognisable(singular(table.name), words[(table.name,)]):
        yield f'In the names of tools, {entity.name} stands for "{entity.noun}".'
    if meanings:
        listed = "; ".join(f"{name} is {meaning}" for name, meaning in meanings.items())
        yield f'Among the fields of "{entity.noun}", {listed}.'
