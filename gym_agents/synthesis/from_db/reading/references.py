"""Makes each foreign key a reference to a key of the world, and each value one that is found there."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from gym_agents.synthesis.from_db.reading.catalog import ForeignKey
from gym_agents.synthesis.from_db.source import Row, Source, cells, is_unique
from gym_agents.worlds.spec import Reference, Value

Link = tuple[str, ForeignKey]
"""A table and one of its foreign keys, under the world's names."""


def add_references(source: Source, links: Sequence[Link]) -> None:
    _key_by_what_is_referred_to(source, links)
    uses = Counter((name, column) for name, link in links for column in link.columns)
    uses.update((link.table, column) for _, link in links for column in link.targets)
    for name, link in links:
        key, checked = source.tables[link.table].key, source.checks[name]
        is_free = uses[name, link.columns[0]] == 1 and all(link.columns[0] not in c.columns for c in checked)
        if sorted(link.targets) == sorted(key):
            columns = tuple(link.columns[link.targets.index(target)] for target in key)
        elif (
            len(key) == len(link.columns) == 1
            and is_free
            and is_unique(source.rows[link.table], link.targets)
        ):
            columns = (_hold_the_key(source, name, link),)
        else:
            source.left_out.append(f"the reference from {name} to {link.table} (not to a key)")
            continue
        _match_types(source, name, columns, link.table)
        references = {*source.tables[name].references, Reference(columns=columns, table=link.table)}
        source.amend(name, references=tuple(sorted(references, key=lambda each: (each.columns, each.table))))


def mend_dangling(source: Source) -> None:
    """Empty a reference to a row that is not there, or drop its row if it is all part of the key."""
    emptied, dropped, is_whole = Counter[tuple[str, str]](), Counter[tuple[str, str]](), False
    while not is_whole:
        before = dropped.total()
        for name, table in source.tables.items():
            for reference in table.references:
                known = {
                    cells(row, source.tables[reference.table].key) for row in source.rows[reference.table]
                }
                loose, kept = [column for column in reference.columns if column not in table.key], []
                for row in source.rows[name]:
                    values = cells(row, reference.columns)
                    is_found = None in values or values in known
                    if not is_found:
                        (emptied if loose else dropped)[name, reference.table] += 1
                        row.update(dict.fromkeys(loose))
                    kept += [row] if is_found or loose else []
                source.rows[name] = kept
                for column in loose:
                    if any(row[column] is None for row in kept):
                        source.amend_column(name, column, nullable=True)
        is_whole = dropped.total() == before
    for counts, what in ((emptied, "references"), (dropped, "rows")):
        source.left_out += [
            f"{what} of {name} that point to no row of {parent} ({count:,})"
            for (name, parent), count in counts.items()
        ]


def _key_by_what_is_referred_to(source: Source, links: Sequence[Link]) -> None:
    """If all references to a table go to the same unique columns, those become its key."""
    targets = defaultdict(set)
    for _, link in links:
        targets[link.table].add(link.targets)
    for name, groups in targets.items():
        table, rows, group = source.tables[name], source.rows[name], min(groups)
        is_filled = all(None not in cells(row, group) for row in rows)
        if len(groups) == 1 and sorted(group) != sorted(table.key) and is_filled and is_unique(rows, group):
            unique = [each for each in table.unique if sorted(each) != sorted(group)]
            source.amend(name, key=group, unique=(*unique, table.key))


def _hold_the_key(source: Source, name: str, link: ForeignKey) -> str:
    """Turn a column that names its parent by another unique value into one that holds the parent's key."""
    table, [column], [key] = source.tables[name], link.columns, source.tables[link.table].key
    renamed = f"{column}_id" if all(each.name != f"{column}_id" for each in table.columns) else column
    keys = {str(row[link.targets[0]]): row[key] for row in source.rows[link.table]}
    lost = 0
    for row in source.rows[name]:
        value = row.pop(column)
        row[renamed] = None if value is None else keys.get(str(value))
        lost += value is not None and row[renamed] is None
    if lost:
        source.left_out.append(f"references of {name} that point to no row of {link.table} ({lost:,})")
    if column in table.key:
        source.rows[name] = [row for row in source.rows[name] if row[renamed] is not None]

    def respelt(group: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(renamed if each == column else each for each in group)

    source.amend_column(name, column, name=renamed, nullable=table.column(column).nullable or lost > 0)
    source.amend(name, key=respelt(table.key), unique=tuple(map(respelt, table.unique)))
    source.words[name, renamed] = source.words[name, column].removesuffix(
        f" {source.words[link.table, link.targets[0]]}"
    )
    source.left_out.append(f"column {name}.{column} (now {renamed}, which holds the key of {link.table})")
    return renamed


def _match_types(source: Source, name: str, columns: tuple[str, ...], parent: str) -> None:
    """SQLite lets the text '7' refer to the number 7."""
    for column, key in zip(columns, source.tables[parent].key, strict=True):
        kind = source.tables[parent].column(key).type
        if source.tables[name].column(column).type != kind:
            known: dict[str, Value] = {_spelt(row, key): row[key] for row in source.rows[parent]}
            for row in source.rows[name]:
                row[column] = None if row[column] is None else known.get(_spelt(row, column), row[column])
        source.amend_column(name, column, type=kind, choices=())


def _spelt(row: Row, column: str) -> str:
    return str(row[column]).removesuffix(".0")
