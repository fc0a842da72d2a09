"""Values as an agent writes and reads them, and as the database stores them. Money is stored in cents."""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from gym_agents.worlds.spec import Parameter, Value, ValueType

MAX_TEXT_LENGTH = 2000
_LARGEST_NUMBER = 2**63 - 1
_ROUNDING_NOISE = Decimal("1e-6")
_NUMBER = re.compile(r"[-+]?([0-9]{1,3}(,[0-9]{3})+|[0-9]{1,30})(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,3})?")
_JSON_TYPES = {"integer": "integer", "real": "number", "money": "number", "boolean": "boolean"}


def to_stored(value: object, kind: ValueType, choices: Sequence[str] = ()) -> Value:
    """Read a value leniently: 25, 25.0 and "25" are the same. A `ValueError` completes "It must be ..."."""
    if kind == "boolean":
        if str(value).lower() not in ("true", "false"):
            raise ValueError("true or false")
        return int(str(value).lower() == "true")
    if kind == "date":
        try:
            return datetime.date.fromisoformat(value.strip() if isinstance(value, str) else "").isoformat()
        except ValueError:
            raise ValueError("a date such as 2025-01-31") from None
    return _text(value, choices) if kind == "text" else _number(value, kind)


def to_shown(value: Value, kind: ValueType | None) -> Value:
    """Give a stored value as it appears in results."""
    if kind == "money" and isinstance(value, int | float):
        return value / 100
    return bool(value) if kind == "boolean" and value is not None else value


def is_stored_form(value: Value, kind: ValueType) -> bool:
    """Say whether a column of this type could hold a value. A task that expects another cannot be solved."""
    if value is None:
        return True
    if isinstance(value, str):
        return kind == "text" or (kind == "date" and bool(re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", value)))
    return kind == "real" or (kind not in ("text", "date") and value == int(value))


def json_schema(parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _JSON_TYPES.get(parameter.type, "string")}
    if parameter.choices:
        schema["enum"] = list(parameter.choices)
    if description := parameter.description or ("YYYY-MM-DD" if parameter.type == "date" else ""):
        schema["description"] = description
    return schema


def _text(value: object, choices: Sequence[str]) -> str:
    if type(value) not in (str, int):
        raise ValueError("text")
    text = str(value).strip()
    if len(text) > MAX_TEXT_LENGTH or re.search("[\x00\ud800-\udfff]", text):
        raise ValueError(f"plain text of at most {MAX_TEXT_LENGTH} characters")
    if not choices or text in choices:
        return text
    for choice in choices:
        if choice.casefold() == text.casefold():
            return choice
    raise ValueError(f"one of: {', '.join(choices)}")


def _number(value: object, kind: ValueType) -> int | float:
    if kind == "integer" and type(value) is int and abs(value) <= _LARGEST_NUMBER:
        return value
    wanted = {"integer": "a whole number", "money": "an amount with at most two decimals"}.get(
        kind, "a number"
    )
    text = str(value).strip() if type(value) in (int, float, str) else ""
    if kind == "money":
        text = text.removeprefix("$")
    if not _NUMBER.fullmatch(text):
        raise ValueError(wanted)
    number = Decimal(text.replace(",", "")) * (100 if kind == "money" else 1)
    if abs(number) > _LARGEST_NUMBER:
        raise ValueError("a smaller number")
    if kind == "real":
        return float(number)
    # An amount that was worked out in floating point may be a hair off a cent.
    if abs(number - round(number)) > (_ROUNDING_NOISE if kind == "money" else 0):
        raise ValueError(wanted)
    return round(number)
