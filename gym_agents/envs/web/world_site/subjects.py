"""Works out which of a tool's parameters and result fields hold a row's key, and so can be links."""

import re
from collections.abc import Iterator

from gym_agents.worlds.spec import Delete, Insert, Rows, Tool, WorldSpec

_TEST = re.compile(r"\b(\w+)\.(\w+) == (\w+)\b(?![.(])")
_LOOP = re.compile(r"\bfor (\w+) in (\w+)")
_COLUMN = re.compile(r"(\w+)\.(\w+)")
_GIVEN = re.compile(r"(\w+)|coalesce\((\w+), .*\)")


def subjects_by_name(spec: WorldSpec) -> dict[str, str]:
    """For tools in Python, of which only names are known: the table that a column's name always means."""
    meanings: dict[str, set[str | None]] = {}
    for table in spec.tables:
        for column in table.columns:
            meanings.setdefault(column.name, set()).add(_subject(spec, table.name, column.name))
    return {name: subject for name, (subject, *others) in meanings.items() if subject and not others}


def parameter_subjects(spec: WorldSpec, tool: Tool) -> dict[str, str]:
    names = {parameter.name for parameter in tool.parameters}
    uses = reversed([use for use in _uses(tool) if use[0] in names])
    return {name: subject for name, table, column in uses if (subject := _subject(spec, table, column))}


def result_subjects(spec: WorldSpec, tool: Tool) -> dict[str, str]:
    rows = {find.name: find.table for find in tool.finds}
    rows |= {each.name: each.table for each in tool.effects if isinstance(each, Insert) and each.name}
    rows |= {"row": tool.result.table} if isinstance(tool.result, Rows) else {}
    given, subjects = parameter_subjects(spec, tool), {}
    for name, expression in tool.result.fields.items():
        found = _COLUMN.fullmatch(expression)
        subject = _subject(spec, rows.get(found[1]), found[2]) if found else given.get(expression)
        if subject:
            subjects[name] = subject
    return subjects


def own_key_field(spec: WorldSpec, tool: Tool) -> str | None:
    """Give the field of a list that holds the row's own key, not that of another row such as its parent."""
    if not isinstance(tool.result, Rows):
        return None
    key = [f"row.{column}" for column in spec.table(tool.result.table).key]
    return next((name for name, expression in tool.result.fields.items() if [expression] == key), None)


def _uses(tool: Tool) -> Iterator[tuple[str, str | None, str]]:
    """Give each name that is compared with a column or stored in one, with that table and column."""
    tests: list[tuple[str | None, str]] = [(find.table, find.where) for find in tool.finds]
    tests += [(tool.result.table, tool.result.where)] if isinstance(tool.result, Rows) else []
    tests += [(effect.table, effect.where) for effect in tool.effects if not isinstance(effect, Insert)]
    tests += [(None, guard.require) for guard in tool.guards]
    for table, expression in tests:
        rows = dict(_LOOP.findall(expression)) | {"row": table}
        yield from ((name, rows.get(row), column) for row, column, name in _TEST.findall(expression))
    for effect in tool.effects:
        if isinstance(effect, Delete):
            continue
        for column, expression in effect.values.items():
            if found := _GIVEN.fullmatch(expression):
                yield found[1] or found[2], effect.table, column


def _subject(spec: WorldSpec, name: str | None, column: str) -> str | None:
    """Only a key of one column names a row's page."""
    if name is None:
        return None
    table = spec.table(name)
    referred = (reference.table for reference in table.references if reference.columns == (column,))
    return next(referred, name if table.key == (column,) else None)
