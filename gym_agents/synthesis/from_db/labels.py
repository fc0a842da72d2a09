"""The text by which people know a row, and which values a request can quote."""

import re

from gym_agents.synthesis.from_db.naming import singular
from gym_agents.synthesis.from_db.reading.catalog import OPAQUE
from gym_agents.synthesis.from_db.source import Row, Source
from gym_agents.worlds.spec import Table, Value

MAX_TEXT = 48

_LABEL = re.compile(r"(^|_)(name|title|label|subject)$")
_PERSON = (
    ("first_name", "last_name"),
    ("first", "last"),
    ("firstname", "lastname"),
    ("given_name", "family_name"),
    ("forename", "surname"),
    ("first_name", "surname"),
)
_MOSTLY = 0.9


def label_columns(source: Source, table: Table) -> tuple[str, ...]:
    """Find the column that holds a row's own name, or a person's first and last names."""
    linked = {name for reference in table.references for name in reference.columns}
    texts = [
        column.name
        for column in table.columns
        if column.type == "text" and not column.choices and column.name not in linked
        if source.kind(table.name, column.name) not in OPAQUE
    ]
    for pair in _PERSON:
        if set(pair) <= set(texts):
            return pair
    noun = singular(table.name)
    for name in ("name", f"{noun}_name", "full_name", "title", f"{noun}_title", noun, f"{noun}_description"):
        if name in texts:
            return (name,)
    # A table that refers to others, such as orders, tends to hold their names rather than its own.
    if len(table.references) > 1:
        return ()
    named = [name for name in texts if _LABEL.search(name)]
    if not named:
        ranked = sorted(texts, key=lambda name: name in table.key)
        named = [name for name in ranked if _tells_rows_apart(source.rows[table.name], name)]
    return tuple(named[:1])


def label_of(row: Row, columns: tuple[str, ...]) -> str | None:
    parts = [row[column] for column in columns]
    return None if None in parts else " ".join(map(str, parts))


def label_expression(row: str, columns: tuple[str, ...]) -> str:
    return " + ' ' + ".join(f"{row}.{column}" for column in columns)


def is_sayable(value: Value) -> bool:
    """Say whether a value can be quoted in a request and typed back exactly."""
    text = str(value)
    is_plain = text.isprintable() and text == text.strip() and not set(text) & set('"\\')
    return value is not None and is_plain and 0 < len(text) <= MAX_TEXT


def _tells_rows_apart(rows: list[Row], column: str) -> bool:
    if re.search(r"(^|_)(data|info|notes?|comments?|description|bio|phone|fax|currency)$", column):
        return False
    names = {str(row[column]) for row in rows if is_sayable(row[column])}
    return sum(not re.match(r"\d{4}-\d\d-", name) for name in names) >= _MOSTLY * len(rows) > 0
