"""Finds what a database's tables can be asked about, from their names and values."""

import datetime
import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from gym_agents.envs.sql.catalog import Table, named
from gym_agents.envs.sql.database import Database
from gym_agents.synthesis.english import plural
from gym_agents.synthesis.from_db.labels import is_sayable
from gym_agents.synthesis.from_db.naming import singular, spoken, without_prefix

_SAMPLED_ROWS = 20_000
_FEWEST_ROWS = 3
_NO_QUANTITY = re.compile(r"\b(id|code|zip|postal|phone|fax|number|no|key|year|password|path|url)$")
_LABEL = re.compile(r"(^|(?<!first)(?<!last) )(name|title|subject)$")
_COUNTED = re.compile(r"[a-z]*[^sui ]s( |$)(?!(price|tax|amount|total|rate))")
_NOUNS = {
    **{words: f"quantity {words}" for words in ("available", "on hand", "in stock", "reserved")},
    **{"owed": "amount owed", "contents": "content", "paperwork": "paperwork status", "line": "line item"},
}
"""For names that would not read as a noun that can be counted."""


@dataclass(frozen=True, slots=True)
class Field:
    sql: str
    """With its table in front."""
    words: str
    values: list[Any]
    """Those of some rows, sorted, with repeats and without NULL."""
    has_nulls: bool

    @property
    def plural(self) -> str:
        return plural(self.words) if singular(self.words) == self.words else self.words


@dataclass(frozen=True, slots=True)
class Link:
    """The only reference between two tables, so that a question need not say which one it means."""

    child: "Subject"
    parent: "Subject"
    condition: str


@dataclass(eq=False)
class Subject:
    sql: str
    noun: str
    label: Field | None = None
    """A name that every row has and no two share."""
    categories: list[Field] = field(default_factory=list)
    numbers: list[Field] = field(default_factory=list)
    dates: list[Field] = field(default_factory=list)
    parents: list[Link] = field(default_factory=list)

    @property
    def nouns(self) -> str:
        return plural(self.noun)


def find_subjects(database: Database) -> list[Subject]:
    with closing(database.connect()) as connection:
        connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        subjects = {
            name: subject
            for name, table in database.tables.items()
            if not table.is_view and (subject := _subject(connection, table))
        }
    tables = database.tables.values()
    pairs = Counter(frozenset([table.name, link.table]) for table in tables for link in table.links)
    for name, child in subjects.items():
        for link in database.tables[name].links:
            parent = subjects.get(link.table)
            is_only = pairs[frozenset([name, link.table])] == 1 and parent is not child
            if parent and is_only and len(link.columns) == 1:
                condition = f"{child.sql}.{named(link.columns[0])} = {parent.sql}.{named(link.targets[0])}"
                child.parents.append(Link(child, parent, condition))
    return list(subjects.values())


def _subject(connection: sqlite3.Connection, table: Table) -> Subject | None:
    subject = Subject(named(table.name), _as_noun(singular(spoken(table.name))))
    linked = {column for link in table.links for column in link.columns}
    if (
        connection.execute(f"SELECT 1 FROM {subject.sql} LIMIT 1 OFFSET {_FEWEST_ROWS - 1}").fetchone()
        is None
    ):
        return None
    for column, short in without_prefix(list(table.columns)).items():
        if column in linked or "BLOB" in table.columns[column].upper():
            continue
        sql, words = (
            f"{subject.sql}.{named(column)}",
            _as_noun(spoken(short).removeprefix(f"{subject.noun} ")),
        )
        sample = [
            value for (value,) in connection.execute(f"SELECT {sql} FROM {subject.sql} LIMIT {_SAMPLED_ROWS}")
        ]
        values = [value for value in sample if value is not None]
        kinds, has_nulls = set(map(type, values)), len(values) < len(sample)
        if kinds == {str}:
            _add_text(subject, Field(sql, words, sorted(values), has_nulls), is_key=column in table.key)
        elif kinds <= {int, float} and len(set(values)) > 2 and column not in table.key:
            number = Field(sql, _as_quantity(words), sorted(values), has_nulls)
            subject.numbers += [] if _NO_QUANTITY.search(words) else [number]
    return subject


def _add_text(subject: Subject, text: Field, *, is_key: bool) -> None:
    distinct = set(text.values)
    if all(map(_is_date, distinct)):
        subject.dates += [text] if len(distinct) > 2 else []
    # With values that differ only in case or spaces, a question would have two readings.
    elif len({value.strip().lower() for value in distinct} - {""}) == len(distinct):
        is_unique = len(distinct) == len(text.values) and not text.has_nulls
        if is_unique and subject.label is None and _LABEL.search(text.words):
            subject.label = text
        elif 2 <= len(distinct) <= len(text.values) / 2 and not is_key and all(map(is_sayable, distinct)):
            subject.categories.append(text)


def _as_noun(words: str) -> str:
    return _NOUNS.get(words, f"{words} value" if re.fullmatch(r"[a-z]{4,}ed", words) else words)


def _as_quantity(words: str) -> str:
    return f"number of {words}" if _COUNTED.match(words) else words


def _is_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text[:10]).isoformat() == text[:10]
    except ValueError:
        return False
