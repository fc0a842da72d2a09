"""Turns what a Python tool returns into the JSON data that an agent is shown."""

import dataclasses
import datetime
import enum
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import pydantic
import sqlalchemy as sql


def as_json(value: Any) -> Any:
    """Raise `TypeError` for a value that has no such form."""
    match value:
        case enum.Enum():
            return as_json(value.value)
        case None | str() | int():
            return value
        case float() | Decimal() if math.isfinite(value):
            return float(value)
        case datetime.date() | datetime.time():
            return value.isoformat()
        case sql.Row():
            return as_json(value._mapping)
        case Mapping():
            return {str(name): as_json(each) for name, each in value.items()}
        case sql.CursorResult() if not value.returns_rows:
            return None
        case list() | tuple() | Iterator():
            return [as_json(each) for each in value]
        case pydantic.BaseModel():
            return as_json(value.model_dump())
    return as_json(_parts(value))


def _parts(value: Any) -> Any:
    """Take apart a query or an object of the ORM, or a dataclass."""
    # Imported here, so that a world that does not use the ORM starts without it.
    from sqlalchemy import orm

    kind = type(value).__name__
    if isinstance(value, orm.Query):
        return value.all()
    if isinstance(state := sql.inspect(value, raiseerr=False), orm.InstanceState):
        try:
            return {column.key: getattr(value, column.key) for column in state.mapper.column_attrs}
        except orm.exc.DetachedInstanceError:
            raise TypeError(
                f"its result holds a {kind} whose session has closed since a commit. "
                "Open that with Session(db, expire_on_commit=False)"
            ) from None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"its result holds a {kind} that cannot be shown as JSON")
