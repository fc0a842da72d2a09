"""The generated databases: one for each kind of business that procedural worlds know."""

import functools
import sqlite3
from contextlib import closing

from gym_agents.core.hashing import derive_rng
from gym_agents.envs.sql.database import Database
from gym_agents.synthesis.from_db.reading.catalog import quoted
from gym_agents.synthesis.procedural.business import Business
from gym_agents.synthesis.procedural.draft import Draft, draw_today
from gym_agents.synthesis.procedural.entity import Entity, stored
from gym_agents.synthesis.procedural.patterns import PATTERNS
from gym_agents.synthesis.procedural.patterns.people import People
from gym_agents.synthesis.procedural.vocabulary import domain_names, load_domain
from gym_agents.worlds.spec import Table

_PATTERNS = 4
_HEADCOUNT = 60
_BUSINESSES_PER_TEST_BUSINESS = 5
_TYPES = {"integer": "INTEGER", "real": "REAL", "money": "REAL", "date": "DATE", "boolean": "BOOLEAN"}


class _Records(Draft):
    """A draft of which only the rows are wanted. Compiling its tools would take ten times as long."""

    def image(self) -> bytes:
        filled = {entity: table for entity, table in self._tables.items() if entity.rows}
        keys = {table.name: entity.key for entity, table in filled.items()}
        with closing(sqlite3.connect(":memory:")) as connection:
            for entity, table in filled.items():
                _store(connection, entity, table, keys)
            connection.commit()
            return connection.serialize()


def business_names(split: str) -> list[str]:
    """The test split's businesses are never seen in training."""
    return [
        name
        for place, name in enumerate(domain_names())
        if split in ("all", "train" if place % _BUSINESSES_PER_TEST_BUSINESS else "test")
    ]


@functools.cache
def business_database(name: str) -> Database:
    rng, domain = derive_rng("sql database", name), load_domain(name)
    records = _Records(rng, draw_today(rng))
    business = Business(records, domain, _HEADCOUNT)
    business.patterns["people"] = People(business)
    chosen = rng.sample(list(domain.patterns), min(_PATTERNS, len(domain.patterns)))
    for pattern in (each for each in PATTERNS if each in chosen):
        business.patterns[pattern] = PATTERNS[pattern](business, domain.patterns[pattern])
    return Database(records.image())


def _store(connection: sqlite3.Connection, entity: Entity, table: Table, keys: dict[str, str]) -> None:
    """A world holds money in cents, and a question should not have to say so."""
    columns = table.columns[1:]
    parts = [f"{quoted(entity.key)} INTEGER PRIMARY KEY"]
    parts += [f"{quoted(column.name)} {_TYPES.get(column.type, 'TEXT')}" for column in columns]
    links = [link for link in table.references if link.table in keys]
    parts += [f"FOREIGN KEY ({quoted(link.columns[0])}) REFERENCES {quoted(link.table)}" for link in links]
    connection.execute(f"CREATE TABLE {quoted(table.name)} ({', '.join(parts)})")
    rows = (
        [row["id"], *stored({each.name: row[each.name] for each in columns}).values()] for row in entity.rows
    )
    connection.executemany(f"INSERT INTO {quoted(table.name)} VALUES (?{', ?' * len(columns)})", rows)
    for name in (quoted(column.name) for column in columns if column.type == "money"):
        connection.execute(f"UPDATE {quoted(table.name)} SET {name} = {name} / 100.0")
    for link in links:
        index = quoted(f"{table.name}_by_{link.columns[0]}")
        connection.execute(f"CREATE INDEX {index} ON {quoted(table.name)} ({quoted(link.columns[0])})")
