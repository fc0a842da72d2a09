"""Works out how a person would name one row of a table without knowing its id."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from gym_agents.synthesis.from_db.labels import is_sayable, label_columns, label_expression, label_of
from gym_agents.synthesis.from_db.naming import is_free_name, singular
from gym_agents.synthesis.from_db.source import Source
from gym_agents.worlds.spec import Reference, Table

_MOST_FIELDS_TRIED = 10


@dataclass(frozen=True, slots=True)
class Field:
    """Text that describes a row: one of its columns, its name, or the name of a row that it refers to."""

    name: str
    words: str
    expression: str
    values: list[str | None]
    columns: tuple[str, ...]
    as_search: float
    as_clue: float
    """How natural it is to search by this field, and to tell found rows apart by it, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class Finder:
    """Searching by one field lists a few rows, and a second field, the clue, picks one of them."""

    search: Field
    clue: Field | None
    rows: list[int]
    """The rows that can be named in this way."""
    score: float


def best_finder(source: Source, table: Table, most_listed: int) -> Finder | None:
    """Prefer a search that also lists near misses; failing that, one that finds a single row."""
    fields = _fields(source, table)
    finders = []
    for search in fields:
        groups: dict[str, list[int]] = defaultdict(list)
        for index, value in enumerate(search.values):
            if value:
                groups[value.casefold()].append(index)
        short_groups = [
            group
            for group in groups.values()
            if len(group) <= most_listed and is_sayable(search.values[group[0]])
        ]
        alone = [group[0] for group in short_groups if len(group) == 1]
        finders.append(Finder(search, None, alone, 0.05 * search.as_search * search.as_clue * len(alone)))
        for clue in fields:
            if not set(clue.columns) & set(search.columns):
                rows = [
                    index for group in short_groups if len(group) > 1 for index in _told_apart(group, clue)
                ]
                finders.append(Finder(search, clue, rows, search.as_search * clue.as_clue * len(rows)))
    best = max(finders, key=lambda finder: finder.score, default=None)
    return best if best and best.score > 0 else None


def _told_apart(group: list[int], clue: Field) -> list[int]:
    folded = [(clue.values[index] or "").strip().casefold() for index in group]
    counts = Counter(folded)
    return [
        index
        for index, text in zip(group, folded, strict=True)
        if counts[text] == 1 and is_sayable(clue.values[index])
    ]


def _fields(source: Source, table: Table) -> list[Field]:
    rows, label = source.rows[table.name], label_columns(source, table)
    linked = {name for reference in table.references for name in reference.columns}
    fields = []
    if label:
        values = [label_of(row, label) for row in rows]
        name = label[0] if len(label) == 1 else "full_name"
        words = source.words[table.name, label[0]] if len(label) == 1 else "full name"
        fields.append(Field(name, words, label_expression("row", label), values, label, 1.0, 1.0))
    for reference in table.references:
        if parent_field := _parent_field(source, table, reference):
            fields.append(parent_field)
    for column in table.columns:
        if column.type in ("text", "date") and column.name not in (*label, *linked, *table.key):
            values = [label_of(row, (column.name,)) for row in rows]
            weights = (0.1, 0.8) if column.type == "date" else (0.4, 0.3)
            words = source.words[table.name, column.name]
            fields.append(Field(column.name, words, f"row.{column.name}", values, (column.name,), *weights))
    distinct: dict[str, Field] = {}
    for each in fields:
        distinct.setdefault(each.name, each)
    return list(distinct.values())[:_MOST_FIELDS_TRIED]


def _parent_field(source: Source, table: Table, reference: Reference) -> Field | None:
    parent = source.tables[reference.table]
    label = label_columns(source, parent)
    if not label:
        return None
    labels = {
        tuple(row[name] for name in parent.key): label_of(row, label) for row in source.rows[parent.name]
    }
    values = [labels.get(tuple(row[name] for name in reference.columns)) for row in source.rows[table.name]]
    joined = " and ".join(
        f"p.{key} == row.{own}" for key, own in zip(parent.key, reference.columns, strict=True)
    )
    expression = f"first({label_expression('p', label)} for p in {parent.name} if {joined})"
    stem = reference.columns[0].removesuffix("_id") if len(reference.columns) == 1 else singular(parent.name)
    is_taken = any(column.name == stem for column in table.columns) or not is_free_name(stem)
    words = source.words[(parent.name,)]
    if len(reference.columns) == 1:
        words = source.words[table.name, reference.columns[0]].removesuffix(" id")
    return Field(f"{stem}_name" if is_taken else stem, words, expression, values, reference.columns, 1.0, 0.9)
