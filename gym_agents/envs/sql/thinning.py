"""Copies of a database with some rows removed, on which a constant stops being the right answer."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing

from gym_agents.core.hashing import derive_rng
from gym_agents.envs.sql.catalog import Table
from gym_agents.synthesis.from_db.reading.catalog import quoted

COPIES = 3

_SHARE_REMOVED = 0.2
_FEWEST_ROWS = 8

_RowName = tuple[str, int | None]
_Graph = dict[_RowName, list[_RowName]]


def thinned_images(image: bytes, tables: dict[str, Table]) -> Iterator[bytes]:
    """A row goes with all that refers to it, so an inner and an outer join still agree where they did."""
    tables = {name: table for name, table in tables.items() if not table.is_view}
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image)
        rows = {
            name: connection.execute(f"SELECT ?, _rowid_ FROM {quoted(name)} ORDER BY 2", [name]).fetchall()
            for name, table in tables.items()
            if table.has_rowid
        }
        dependants, parents = _references(connection, tables)
        for number in range(COPIES):
            rng = derive_rng("thinning", number)
            large = (each for each in rows.values() if len(each) >= _FEWEST_ROWS)
            gone = _reached(
                (row for each in large for row in each if rng.random() < _SHARE_REMOVED), dependants
            )
            gone -= _reached((row for row in parents if row not in gone), parents)
            connection.deserialize(image)
            for (name,) in connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                connection.execute(f"DROP TRIGGER {quoted(name)}")
            for name, listed in rows.items():
                removed = (row[1:] for row in listed if row in gone)
                connection.executemany(f"DELETE FROM {quoted(name)} WHERE _rowid_ = ?", removed)
            connection.commit()
            yield connection.serialize()


def _references(connection: sqlite3.Connection, tables: dict[str, Table]) -> tuple[_Graph, _Graph]:
    """Removal does not follow a circle of references, since it would empty the tables in it."""
    dependants: _Graph = defaultdict(list)
    parents: _Graph = defaultdict(list)
    above: _Graph = {
        (name, None): [(link.table, None) for link in each.links] for name, each in tables.items()
    }
    for name, table in tables.items():
        for link in table.links:
            if link.table not in tables or not tables[link.table].has_rowid:
                continue
            is_followed = table.has_rowid and (name, None) not in _reached([(link.table, None)], above)
            pairs = zip(link.columns, link.targets, strict=True)
            for child, parent in connection.execute(
                f"SELECT {'child._rowid_' if table.has_rowid else 'NULL'}, parent._rowid_ "
                f"FROM {quoted(name)} AS child JOIN {quoted(link.table)} AS parent "
                f"ON {' AND '.join(f'child.{quoted(own)} = parent.{quoted(other)}' for own, other in pairs)}"
            ):
                parents[name, child].append((link.table, parent))
                if is_followed:
                    dependants[link.table, parent].append((name, child))
    return dependants, parents


def _reached(starts: Iterable[_RowName], graph: _Graph) -> set[_RowName]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for row in graph.get(waiting.pop(), ()):
            if row not in found:
                found.add(row)
                waiting.append(row)
    return found
