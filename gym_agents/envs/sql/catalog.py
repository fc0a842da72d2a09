"""The tables of a SQLite database, and their description for the agent."""

import re
import sqlite3
from dataclasses import dataclass

from sqlalchemy.dialects.sqlite.base import SQLiteIdentifierPreparer

from gym_agents.synthesis.from_db.reading.catalog import ForeignKey, quoted

_KEYWORDS = {*SQLiteIdentifierPreparer.reserved_words, "nothing", "returning", "with"}


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: dict[str, str]
    """The declared type of each."""
    key: tuple[str, ...]
    links: tuple[ForeignKey, ...]
    is_view: bool = False
    has_rowid: bool = True


def named(name: str) -> str:
    """Write a name as people do, with quotes only where it needs them."""
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and name.lower() not in _KEYWORDS
    return name if is_plain else quoted(name)


def read_tables(connection: sqlite3.Connection) -> dict[str, Table]:
    listed = connection.execute(
        "SELECT name, list.type, wr FROM pragma_table_list AS list JOIN sqlite_master USING (name) "
        "WHERE list.type IN ('table', 'view') AND list.type = sqlite_master.type "
        "AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY sqlite_master.rowid"
    ).fetchall()
    columns, keys = {}, {}
    for name, _, _ in listed:
        try:
            found = connection.execute("SELECT name, type, pk FROM pragma_table_xinfo(?)", [name]).fetchall()
        except sqlite3.OperationalError:
            continue  # A view can outlive what it selects from.
        columns[name] = {column: kind for column, kind, _ in found}
        keys[name] = tuple(column for column, _, place in sorted(found, key=lambda each: each[2]) if place)
    return {
        name: Table(
            name, columns[name], keys[name], _links(connection, name, columns, keys), kind == "view", not wr
        )
        for name, kind, wr in listed
        if name in columns
    }


def describe(tables: dict[str, Table]) -> str:
    return "\n".join(map(_definition, tables.values()))


def _links(
    connection: sqlite3.Connection,
    name: str,
    columns: dict[str, dict[str, str]],
    keys: dict[str, tuple[str, ...]],
) -> tuple[ForeignKey, ...]:
    """SQLite keeps a reference as it was typed: in any case, with no column, or to nothing at all."""
    listed = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', [name]
    ).fetchall()
    tables, links = {table.lower(): table for table in columns}, []
    for number, typed in dict.fromkeys((number, typed) for number, typed, _, _ in listed):
        if parent := tables.get(typed.lower()):
            spelt = {column.lower(): column for column in columns[parent]}
            own, targets = zip(*(row[2:] for row in listed if row[0] == number), strict=True)
            targets = keys[parent] if None in targets else tuple(spelt.get(each.lower()) for each in targets)
            if len(targets) == len(own) and None not in targets:
                links.append(ForeignKey(own, parent, targets))
    return tuple(dict.fromkeys(links))


def _definition(table: Table) -> str:
    def listed(names: tuple[str, ...]) -> str:
        return f"({', '.join(map(named, names))})"

    parts = {name: f"{named(name)} {kind}".strip() for name, kind in table.columns.items()}
    constraints = []
    if len(table.key) == 1:
        parts[table.key[0]] += " PRIMARY KEY"
    elif table.key:
        constraints.append(f"PRIMARY KEY {listed(table.key)}")
    for link in table.links:
        target = f" REFERENCES {named(link.table)}{listed(link.targets)}"
        if len(link.columns) == 1:
            parts[link.columns[0]] += target
        else:
            constraints.append(f"FOREIGN KEY {listed(link.columns)}{target}")
    kind = "VIEW" if table.is_view else "TABLE"
    return f"CREATE {kind} {named(table.name)} ({', '.join([*parts.values(), *constraints])});"
