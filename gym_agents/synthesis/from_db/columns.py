"""Chooses a column's type from its declaration and its values, since SQLite holds it to neither."""

import datetime
import math
import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sql

from gym_agents.worlds.spec import Value, ValueType

_MIDNIGHT = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})([ T]00:00(:00(\.0+)?)?)?")


def convert_column(declared: Any, values: Sequence[Any]) -> tuple[ValueType, list[Value]] | None:
    """Give a column's type and its values as a world stores them, or `None` if it holds binary data."""
    filled = [None if value == "" else value for value in values]
    if any(filled) and "" in values:
        # An import from CSV leaves empty text for a missing number or date.
        converted = convert_column(declared, filled)
        if converted and converted[0] != "text":
            return converted
    present = [value for value in values if value is not None]
    if any(isinstance(value, bytes) for value in present) or (
        not present and isinstance(declared, sql.LargeBinary)
    ):
        return None
    if present and all(isinstance(value, str) and _day(value) for value in present):
        return "date", [value and _day(value) for value in values]
    is_numeric = all(isinstance(value, int | float) and math.isfinite(value) for value in present)
    if not is_numeric or (not present and not isinstance(declared, sql.Integer | sql.Numeric | sql.Float)):
        return "text", [None if value is None else str(value) for value in values]
    if isinstance(declared, sql.Boolean) and set(present) <= {0, 1}:
        return "boolean", list(values)
    has_cents = getattr(declared, "scale", None) == 2 and (declared.precision or 0) > 2
    if has_cents and all(abs(value) < 1e13 and round(value, 2) == value for value in present):
        return "money", [None if value is None else round(value * 100) for value in values]
    if all(isinstance(value, int) for value in present) and not isinstance(declared, sql.Float):
        return "integer", list(values)
    return "real", [None if value is None else float(value) for value in values]


def _day(text: str) -> str | None:
    """Give the date that a text spells, provided that it has no time of day to lose."""
    found = _MIDNIGHT.fullmatch(text)
    try:
        return datetime.date.fromisoformat(found.group(1)).isoformat() if found else None
    except ValueError:
        return None
