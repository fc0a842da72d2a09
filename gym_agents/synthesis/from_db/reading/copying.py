"""Copies a source's tables, rules and rows under a world's names and types."""

import re

from gym_agents.synthesis.from_db.checks import RowTester
from gym_agents.synthesis.from_db.invention.rows import invent_rows
from gym_agents.synthesis.from_db.naming import identifiers, singular, spoken, without_prefix
from gym_agents.synthesis.from_db.reading.catalog import DeclaredTable, ForeignKey, RawRow
from gym_agents.synthesis.from_db.reading.columns import as_used, convert_column
from gym_agents.synthesis.from_db.reading.constraints import Choices, Translator
from gym_agents.synthesis.from_db.reading.opening import Location, open_source, source_name
from gym_agents.synthesis.from_db.reading.references import Link, add_references, mend_dangling
from gym_agents.synthesis.from_db.reading.reflection import reflect
from gym_agents.synthesis.from_db.reading.sampling import Sampler
from gym_agents.synthesis.from_db.source import Source, cells, is_unique
from gym_agents.worlds.schema import require_sqlite
from gym_agents.worlds.spec import Column, Table

ROWS_PER_TABLE = 20_000


def read_source(
    location: Location, *, rows: int = ROWS_PER_TABLE, seed: int = 0, schema_only: bool = False
) -> Source:
    """With `schema_only` no row is fetched, so none can reach the world. A source with no rows is filled."""
    require_sqlite()
    with open_source(location) as opened:
        declared = reflect(opened)
        raw = {} if schema_only else Sampler(opened, declared, rows, seed).read()
    name = source_name(location)
    source = Source(identifiers([name], "database")[name], left_out=opened.left_out)
    source.names = identifiers(declared, "table")
    source.is_invented = not any(raw.values())
    renamed = {name: _copy_table(source, table, raw.pop(name, [])) for name, table in declared.items()}
    links: list[Link] = []
    for name, table in declared.items():
        _copy_checks(source, table, renamed[name], opened.dialect)
        for link in table.foreign_keys:
            columns, targets = _spelt(renamed[name], link.columns), _spelt(renamed[link.table], link.targets)
            if columns and targets:
                links.append((source.names[name], ForeignKey(columns, source.names[link.table], targets)))
            else:
                source.left_out.append(f"the reference from {name} to {link.table} (binary data)")
    add_references(source, links)
    if source.is_invented:
        invent_rows(source, seed)
    mend_dangling(source)
    for name in source.tables:
        _drop_broken_checks(source, name)
    return source


def _copy_table(source: Source, declared: DeclaredTable, raw: list[RawRow]) -> dict[str, str]:
    """Give the world's name of each column that is kept, by its name in the database."""
    name, short = source.names[declared.name], without_prefix([each.name for each in declared.columns])
    renamed = identifiers(short.values(), "field")
    columns, values, kept = [], {}, {}
    for written in declared.columns:
        words, stored = spoken(short[written.name]), [row[written.name] for row in raw]
        column = as_used(written, stored)
        converted = convert_column(column, words, stored)
        if converted is None:
            source.left_out.append(f"column {declared.name}.{column.name} (binary data)")
            continue
        new_name = kept[column.name] = renamed[short[column.name]]
        kind, values[new_name] = converted
        nullable = column.nullable or None in values[new_name]
        choices = column.choices if kind == "text" else ()
        columns.append(Column(name=new_name, type=kind, nullable=nullable, choices=choices))
        source.words[name, new_name], source.declared[name, new_name] = words, column
    rows = [{column: each[place] for column, each in values.items()} for place in range(len(raw))]
    key = _spelt(kept, declared.key)
    if not key or not is_unique(rows, key) or any(None in cells(row, key) for row in rows):
        key = (identifiers([*values, " row id"], "field")[" row id"],)
        columns.insert(0, Column(name=key[0], type="integer"))
        source.words[name, key[0]] = "row id"
        rows = [{key[0]: number, **row} for number, row in enumerate(rows, 1)]
    groups = sorted({_spelt(kept, group) for group in declared.unique} - {(), key})
    unique = tuple(group for group in groups if is_unique(rows, group))
    source.tables[name] = Table(name=name, columns=tuple(columns), key=key, unique=unique)
    source.rows[name], source.checks[name] = rows, []
    source.words[(name,)] = singular(spoken(declared.name.replace(".", " ").replace("-", " ")))
    return kept


def _copy_checks(source: Source, declared: DeclaredTable, renamed: dict[str, str], dialect: str) -> None:
    name = source.names[declared.name]
    table = source.tables[name]
    columns = {old.lower(): table.column(new) for old, new in renamed.items()}
    translator = Translator(dialect, columns, {new: source.words[name, new] for new in renamed.values()})
    for text in declared.checks:
        try:
            check = translator.translate(text)
            if isinstance(check, Choices):
                _add_choices(source, name, check)
            else:
                RowTester(table).value(check.expression, dict.fromkeys(renamed.values()))
                source.checks[name].append(check)
        except ValueError:
            shown = re.sub(r"\s+", " ", text)[:80]
            source.left_out.append(f"CHECK ({shown}) of {declared.name} (it cannot be translated)")


def _add_choices(source: Source, table: str, choices: Choices) -> None:
    kind = source.tables[table].column(choices.column).type
    is_kept = all(row[choices.column] in (None, *choices.values) for row in source.rows[table])
    if kind == "text" and is_kept:
        source.amend_column(table, choices.column, choices=choices.values)
    elif kind != "boolean":
        source.left_out.append(f"the choices of {table}.{choices.column} (some rows have other values)")


def _drop_broken_checks(source: Source, name: str) -> None:
    tester = RowTester(source.tables[name]) if source.checks[name] else None
    for check in list(source.checks[name]):
        if tester and any(tester.broken([check], row) for row in source.rows[name]):
            source.checks[name].remove(check)
            source.left_out.append(f"a CHECK of {name} that some rows break: {check.message}")


def _spelt(renamed: dict[str, str], columns: tuple[str, ...]) -> tuple[str, ...]:
    """Give the world's names of some columns, or nothing if any of them was left out."""
    return tuple(renamed[each] for each in columns) if set(columns) <= renamed.keys() else ()
