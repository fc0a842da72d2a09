"""Chooses a column's type from its declaration and its values, since SQLite holds it to neither."""

import datetime
import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from gym_agents.synthesis.from_db.reading.catalog import DeclaredColumn, Kind
from gym_agents.worlds.spec import Value, ValueType

MONEY = re.compile(r"\b(price|cost|amount|total|balance|salary|fee|freight|payment|budget|revenue|wage)\b")
FLAG = re.compile(
    r"^(is|has|can) |\b(active|enabled|disabled|discontinued|archived|deleted|verified|locked|blocked|frozen"
    r"|suspended|published|approved|paid|cancell?ed|closed|available|done|completed|flag)$"
)

_MEASURE = re.compile(r"\b(quantity|qty|weight|height|width|length|hours|percent|pct|score|rating)\b")
_MIDNIGHT = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})([ T]00:00(:00(\.0+)?)?)?")
_SHAPES: dict[Kind, re.Pattern[str]] = {
    "uuid": re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE),
    "timestamp": re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]*(Z| ?[-+][\d:]+| UTC)?"),
}
_TRUTH = dict.fromkeys(("1", "t", "true", "y", "yes"), 1) | dict.fromkeys(("0", "f", "false", "n", "no"), 0)
_TYPES: dict[str, ValueType] = {
    "integer": "integer",
    "decimal": "real",
    "float": "real",
    "boolean": "boolean",
    "date": "date",
}


def as_used(declared: DeclaredColumn, raw: Sequence[Any]) -> DeclaredColumn:
    """SQLite and CSV files have no type for a UUID or a timestamp, so the values must tell."""
    present = [value for value in raw if value] if declared.kind == "text" else []
    for kind, shape in _SHAPES.items():
        if present and all(shape.fullmatch(str(value)) for value in present):
            return replace(declared, kind=kind)
    return declared


def convert_column(
    declared: DeclaredColumn, words: str, raw: Sequence[Any]
) -> tuple[ValueType, list[Value]] | None:
    """Give a column's type and its values as a world stores them, or `None` if it holds binary data."""
    values = [_plain(value) for value in raw]
    if declared.kind == "array":
        values = [_as_json_list(value) for value in values]
    filled = [None if value == "" else value for value in values]
    if any(filled) and "" in values:
        # An import from CSV leaves empty text for a missing number or date.
        converted = convert_column(declared, words, filled)
        if converted and converted[0] != "text":
            return converted
    present = [value for value in values if value is not None]
    # PostgreSQL's dumps spell binary data as text.
    is_binary = declared.kind == "binary" and all(str(value).startswith("\\x") for value in present)
    if is_binary or any(isinstance(value, bytes) for value in present):
        return None
    if not present:
        return _declared_type(declared, words), values
    is_flag = declared.kind == "boolean" or FLAG.search(words)
    if is_flag and all(str(value).lower() in _TRUTH for value in present):
        return "boolean", [_TRUTH.get(str(value).lower()) for value in values]
    if all(isinstance(value, str) and _day(value) for value in present):
        return "date", [value and _day(value) for value in values]
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in present):
        return "text", [None if value is None else str(value) for value in values]
    is_whole = all(isinstance(value, int) for value in present) and declared.kind != "float"
    is_money = _has_cents(declared, words) or (MONEY.search(words) and not is_whole)
    if is_money and all(abs(value) < 1e13 and round(value, 2) == value for value in present):
        return "money", [None if value is None else round(value * 100) for value in values]
    if is_whole:
        return "integer", values
    return "real", [None if value is None else float(value) for value in values]


def _declared_type(declared: DeclaredColumn, words: str) -> ValueType:
    if FLAG.search(words) and (declared.kind == "integer" or declared.size == 1):
        return "boolean"
    if declared.kind == "decimal" and declared.size and not declared.scale:
        return "integer"
    kind = _TYPES.get(declared.kind, "text")
    is_money = _has_cents(declared, words) or (not declared.scale and MONEY.search(words))
    return "money" if kind == "real" and is_money else kind


def _has_cents(declared: DeclaredColumn, words: str) -> bool:
    return declared.scale == 2 and (declared.size or 0) > 2 and not _MEASURE.search(words)


def _plain(value: Any) -> Any:
    """Turn a driver's value into a number that SQLite can hold, or else into text."""
    if isinstance(value, Decimal) and value.is_finite():
        value = int(value) if value == int(value) else float(value)
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else str(value)
    return value if value is None or isinstance(value, str | float | bytes) else str(value)


def _as_json_list(value: Any) -> Any:
    """A dump writes `{a,"b c"}` where a server gives JSON. Nested arrays stay as they are."""
    if not (isinstance(value, str) and re.fullmatch(r"\{[^{}\\]*\}", value)):
        return value
    items = [each.strip('"') for each in re.findall(r'"[^"]*"|[^,]+', value[1:-1])]
    return json.dumps(items, ensure_ascii=False, separators=(",", ":"))


def _day(text: str) -> str | None:
    """Give the date that a text spells, provided that it has no time of day to lose."""
    found = _MIDNIGHT.fullmatch(text)
    try:
        return datetime.date.fromisoformat(found.group(1)).isoformat() if found else None
    except ValueError:
        return None
