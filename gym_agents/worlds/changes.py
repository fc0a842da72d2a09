"""Net row changes, and when two sets of them are the same."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import pydantic

from gym_agents.core.hashing import digest
from gym_agents.core.schema import Strict
from gym_agents.worlds.spec import Name, Value, WorldSpec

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
    own_ids = [_new_id(spec, change) for change in changes]
    labels = {row_id: "new" for row_id in own_ids if row_id}
    links = [_links(spec, change, labels) for change in changes]
    descriptions: list[str] = []
    refers_to_new_rows = sum(map(len, links)) > len(labels)
    for _ in range(len(labels) + 1 if refers_to_new_rows else 1):
        descriptions = [_describe(change, link, labels) for change, link in zip(changes, links, strict=True)]
        mentions: dict[_RowId, Counter[tuple[str, str]]] = {row_id: Counter() for row_id in labels}
        for description, link in zip(descriptions, links, strict=True):
            for column, row_id in link.items():
                mentions[row_id][description, column] += 1
        labels = {row_id: digest(mentions[row_id]) for row_id in labels}
    return sorted(descriptions)


def _new_id(spec: WorldSpec, change: Change) -> _RowId | None:
    column = spec.table(change.table).generated_key
    return (change.table, change.key.get(column)) if column and change.kind == "insert" else None


def _links(spec: WorldSpec, change: Change, new_rows: dict[_RowId, str]) -> dict[str, _RowId]:
    """Find the columns that hold a new row's id, the row's own key among them."""
    table = spec.table(change.table)
    targets = {each.columns[0]: each.table for each in table.references if len(each.columns) == 1}
    if table.generated_key:
        targets[table.generated_key] = table.name
    cells = change.key | change.values
    found = {column: (target, cells.get(column)) for column, target in targets.items() if column in cells}
    return {column: row_id for column, row_id in found.items() if row_id in new_rows}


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
