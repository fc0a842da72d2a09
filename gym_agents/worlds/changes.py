"""Net row changes, and when two sets of them are the same."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import pydantic

from gym_agents.core.hashing import digest
from gym_agents.core.schema import Strict
from gym_agents.worlds.spec import Name, Table, Value, WorldSpec

_RowId = tuple[str, Value]


class Change(Strict):
    """How one row differs from the start. An update lists only the columns that differ."""

    kind: Literal["insert", "update", "delete"]
    table: Name
    key: dict[Name, Value]
    values: dict[Name, Value] = pydantic.Field(default_factory=dict)


def same_changes(spec: WorldSpec, first: Sequence[Change], second: Sequence[Change]) -> bool:
    """Compare as sets, matching new rows up to their generated ids."""
    return len(first) == len(second) and canonical(spec, first) == canonical(spec, second)


def canonical(spec: WorldSpec, changes: Sequence[Change]) -> list[str]:
    """Describe each change with no trace of the order in which new rows got their ids.

    A new row's id is replaced by a label of its content and of the changes that refer to it. Labels are
    refined round by round, so that chains of new rows are told apart too.
    """
    tables = {name: spec.table(name) for name in {change.table for change in changes}}
    changes = [_loosened(change, tables[change.table]) for change in changes]
    generated = {name: table.generated_key for name, table in tables.items()}
    labels: dict[_RowId, str] = {
        (change.table, change.key.get(column)): "new"
        for change in changes
        if change.kind == "insert" and (column := generated[change.table])
    }
    targets = {name: _targets(table, generated) for name, table in tables.items()}
    links = [_links(change, targets[change.table], labels) for change in changes]
    descriptions = [_describe(change, link, labels) for change, link in zip(changes, links, strict=True)]
    refers_to_new_rows = sum(map(len, links)) > len(labels)
    for _ in range(len(labels) if refers_to_new_rows else 0):
        mentions: dict[_RowId, Counter[tuple[str, str]]] = {row_id: Counter() for row_id in labels}
        for description, link in zip(descriptions, links, strict=True):
            for column, row_id in link.items():
                mentions[row_id][description, column] += 1
        labels = {row_id: digest(mentions[row_id]) for row_id in labels}
        descriptions = [_describe(change, link, labels) for change, link in zip(changes, links, strict=True)]
    return sorted(descriptions)


def _loosened(change: Change, table: Table) -> Change:
    plain = {
        column.name: text.casefold().removesuffix(".")
        for column in table.columns
        if column.prose and isinstance(text := change.values.get(column.name), str)
    }
    return change.model_copy(update={"values": change.values | plain}) if plain else change


def _targets(table: Table, generated: Mapping[str, str | None]) -> dict[str, str]:
    """Map the columns that may hold a generated id, the table's own key among them, to that id's table."""
    single = (each for each in table.references if len(each.columns) == 1 and generated.get(each.table))
    targets = {each.columns[0]: each.table for each in single}
    if own_key := generated[table.name]:
        targets[own_key] = table.name
    return targets


def _links(change: Change, targets: Mapping[str, str], new_rows: dict[_RowId, str]) -> dict[str, _RowId]:
    """Find the columns that hold a new row's id."""
    cells = change.key | change.values
    found = ((column, (target, cells[column])) for column, target in targets.items() if column in cells)
    return {column: row_id for column, row_id in found if row_id in new_rows}


def _describe(change: Change, links: dict[str, _RowId], labels: dict[_RowId, str]) -> str:
    cells = [
        (column, [labels[links[column]]] if column in links else _plain_number(value))
        for column, value in sorted((change.key | change.values).items())
        if value is not None or change.kind == "update"
    ]
    return repr((change.kind, change.table, cells))


def _plain_number(value: Value) -> Value:
    """25, 25.0 and a sum that is 25 but for rounding are one value."""
    if isinstance(value, float):
        value = value if value.is_integer() else float(f"{value:.12g}")
        return int(value) if value.is_integer() else value
    return int(value) if isinstance(value, bool) else value
