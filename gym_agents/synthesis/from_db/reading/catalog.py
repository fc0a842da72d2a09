"""A database as it declares itself, under its own names."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from gym_agents.core.errors import InputError

Kind = Literal[
    "integer", "decimal", "float", "boolean", "date", "timestamp", "text", "uuid", "json", "array", "binary"
]
RawRow = dict[str, Any]

OPAQUE = ("uuid", "json", "array", "timestamp")
"""Kinds that a world holds as text, but that nobody would dictate."""
TODAY = datetime.date(2026, 1, 1)
"""The frozen clock, of scripts and of the world."""

_KINDS: tuple[tuple[str, Kind], ...] = (
    (r"\[\d*\]|\barray\b", "array"),
    (r"uuid|uniqueidentifier", "uuid"),
    (r"json", "json"),
    (r"char|text|clob|^enum|^set\b", "text"),
    (r"blob|binary|bytea|image", "binary"),
    (r"^bool|^tinyint\(1\)", "boolean"),
    (r"\b(tiny|small|medium|big)?(int(eger|[248])?|serial)\b", "integer"),
    (r"numeric|decimal|number|money", "decimal"),
    (r"real|float|double", "float"),
    (r"timestamp|datetime", "timestamp"),
    (r"^date$", "date"),
)


@dataclass(frozen=True, slots=True)
class DeclaredColumn:
    name: str
    kind: Kind
    nullable: bool = True
    size: int | None = None
    """The length of a text, or the digits of a number."""
    scale: int | None = None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]


@dataclass(slots=True)
class DeclaredTable:
    name: str
    """With its schema in front, if another schema has a table of the same name."""
    address: tuple[str | None, str]
    columns: list[DeclaredColumn]
    key: tuple[str, ...] = ()
    unique: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)

    def named(self, names: list[Any]) -> tuple[str, ...]:
        """Spell column names as the table does, or give nothing if one of them is not here."""
        known = {column.name.lower(): column.name for column in self.columns}
        known |= {column.name: column.name for column in self.columns}
        found = [known.get(name) or known.get(str(name).lower(), "") for name in names]
        return tuple(found) if all(found) else ()


@dataclass(slots=True)
class Opened:
    """A source that is ready to be read. Scripts and CSV files are a private SQLite database by now."""

    connection: sql.Connection
    dialect: str = "sqlite"
    """The language of its CHECK constraints, by sqlglot's name."""
    checks: dict[str, list[str]] = field(default_factory=dict)
    """By table, those that the connection does not know of."""
    left_out: list[str] = field(default_factory=list)


def declared_column(name: str, type_name: str, nullable: bool) -> DeclaredColumn:
    """Read a type such as `NUMERIC(8, 2)`. One that is not known counts as text."""
    lowered = type_name.lower()
    kind: Kind = next((kind for pattern, kind in _KINDS if re.search(pattern, lowered)), "text")
    sizes = re.search(r"\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)", lowered)
    size, scale = (int(each) if each else None for each in (sizes.groups() if sizes else ("", "")))
    if kind == "decimal" and "money" in lowered:
        size, scale = 15, 2
    return DeclaredColumn(name, kind, nullable, size, scale)


def require_small(source: Path, files: Iterable[Path], max_mb: int) -> None:
    """A script and CSV files are held in memory whole."""
    size = sum(path.stat().st_size for path in files) / 2**20
    if size > max_mb:
        raise InputError(
            f"{source} holds {size:,.0f} MB, and the limit for a script or CSV files is {max_mb} MB. "
            "Load it into a database, and give that as the source."
        )


def quoted(name: str) -> str:
    """Write a name for SQLite, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'
