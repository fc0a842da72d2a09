"""Makes up one value that suits a column's name, type and size."""

import datetime
import json
import random
import re
import string
import uuid
from collections.abc import Callable
from functools import cache
from importlib import resources

from gym_agents.core.schema import parse_yaml
from gym_agents.synthesis.from_db.labels import label_columns
from gym_agents.synthesis.from_db.reading.catalog import TODAY, DeclaredColumn
from gym_agents.synthesis.from_db.source import Row, Source
from gym_agents.worlds.spec import Column, Value

# `{list}` is a word of that list in words.yaml, `#` a digit and `^` a capital letter.
_PERSON = "{first_names} {last_names}"
_BY_COLUMN = (
    (r"^(first|given|fore) ?(name)?$", "{first_names}"),
    (r"^(last|family|sur) ?(name)?$", "{last_names}"),
    (r"^middle", "^"),
    (r"e ?mail", "{login}@example.com"),
    (r"user ?name|login", "{login}"),
    (r"phone|fax|mobile", "555-1##-####"),
    (r"zip|postal|postcode", "9####"),
    (r"(street|address) ?2", "Suite 1##"),
    (r"street|address", "1## {streets} {street_kinds}"),
    (r"\b(id|code|sku|number|no|ref|reference|key)$", "^^-####"),
    (r"city|town|district|region", "{places}"),
    (r"country", "{countries}"),
    (r"currency$", "{currencies}"),
    (r"status|stage", "{statuses}"),
    (r"state|province", "{states}"),
    (r"company|vendor|supplier", "{last_names} {trades}"),
    (r"(contact|job) title", "{departments} {roles}"),
    (r"contact|author|composer|owner|manager|\bby$", _PERSON),
    (r"url|website|home ?page", "https://example.com/^^####"),
    (r"year", "201#"),
    (r"\b(type|kind|category|tier|class|segment)$", "{groups}"),
    (r"data|info|note|comment|remark|description|bio|body|text", "{remarks}"),
)
_BY_TABLE = (
    (
        r"customer|user|person|employee|member|author|artist|patient|student|staff|client|contact|guest",
        _PERSON,
    ),
    (r"company|supplier|vendor|shipper|carrier|publisher|account|organi[sz]ation", "{last_names} {trades}"),
    (r"warehouse|district|store|city|region|territory|location|branch|site|office|zone", "{places}"),
    (r"item|product|part|article|good", "{materials} {goods}"),
    (r"country|nation", "{countries}"),
    (r"language", "{languages}"),
    (r"department|team", "{departments}"),
    (r"job|role|position", "{departments} {roles}"),
    (r"category|genre|type|tag|plan|tier", "{groups}"),
)
_RANGES = (
    (r"year$", 1995, 2025),
    (r"\bage\b", 18, 80),
    (r"rating|stars|priority|level", 1, 5),
    (r"ytd|budget|revenue|salary|limit|\blim\b", 2000, 90_000),
    (r"balance|total", 20, 2500),
    (r"quantity|qty|count|cnt|copies|units|duration", 1, 40),
    (r"price|cost|fee|rate|amount|freight", 2, 150),
    (r"\ball\b|^has\b", 0, 1),
    (r"\bid$", 1, 30),
    (r"", 1, 500),
)
_FRACTION = re.compile(r"tax|discount|pct|percent|ratio|share")


@cache
def _words() -> dict[str, list[str]]:
    path = resources.files(__package__) / "words.yaml"
    return dict(parse_yaml(path.read_text("utf-8"), path))


def invent_value(source: Source, table: str, column: Column, row: Row, rng: random.Random) -> Value:
    """`row` holds the values chosen so far, so that an email address can follow a name."""
    words = source.words[table, column.name]
    declared = source.declared.get((table, column.name), DeclaredColumn(column.name, "integer"))
    if column.choices:
        return rng.choice(column.choices)
    if column.type == "boolean":
        return int(rng.random() < (0.8 if re.search(r"(?<!in)active|enabled|available", words) else 0.25))
    if column.type == "date" or declared.kind == "timestamp":
        days = rng.randint(7000, 22_000) if "birth" in words else rng.randint(1, 900)
        day = str(TODAY - datetime.timedelta(days))
        return day if column.type == "date" else f"{day} {rng.randint(8, 18):02}:{rng.randrange(60):02}:00"
    if column.type != "text":
        return _number(column, declared, words, rng)
    structured: dict[str, Callable[[], str]] = {
        "uuid": lambda: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
        "json": lambda: json.dumps({"note": rng.choice(_words()["remarks"])}),
        "array": lambda: json.dumps(rng.sample(_words()["groups"], 2)),
    }
    if declared.kind in structured:
        return structured[declared.kind]()
    label = label_columns(source, source.tables[table])
    pattern = _pattern(source.words[(table,)], words, is_label=label == (column.name,))
    for _ in range(20):
        text = _filled(pattern, [str(row[name]) for name in label if row.get(name)], rng)
        if len(text) <= (declared.size or len(text)):
            return text
    return (
        text.partition("@")[0][: declared.size]
        if "@" in text
        else _filled("^" * min(declared.size or 0, 6), [], rng)
    )


def _pattern(noun: str, words: str, *, is_label: bool) -> str:
    by_column = next((pattern for sign, pattern in _BY_COLUMN if re.search(sign, words)), None)
    if is_label and (by_column is None or "description" in words):
        last = noun.rpartition(" ")[2]
        return next((pattern for sign, pattern in _BY_TABLE if re.fullmatch(sign, last)), "{moods} {things}")
    if by_column is None and re.search("name|title", words):
        return "{departments} {roles}" if "title" in words else "{last_names} {trades}"
    return by_column or "^^-####"


def _filled(pattern: str, names: list[str], rng: random.Random) -> str:
    def part(found: re.Match[str]) -> str:
        if found[1] == "login":
            owner = re.findall("[a-z]+", " ".join(names).lower()) or [
                _filled("{last_names}", [], rng).lower()
            ]
            return f"{owner[0][0] if len(owner) > 1 else ''}{owner[-1]}{rng.randint(1, 99)}"
        alphabet = string.digits if found[0] == "#" else string.ascii_uppercase
        return rng.choice(_words()[found[1]] if found[1] else alphabet)

    return re.sub(r"\{(\w+)\}|[#^]", part, pattern)


def _number(column: Column, declared: DeclaredColumn, words: str, rng: random.Random) -> int | float:
    digits = declared.size - (declared.scale or 0) if declared.kind == "decimal" and declared.size else 9
    if column.type != "integer" and (digits <= 0 or _FRACTION.search(words)):
        share = rng.randint(1, 30)
        return share if column.type == "money" else round(share / 100, declared.scale or 2)
    low, high = next((low, high) for sign, low, high in _RANGES if re.search(sign, words))
    high = min(high, 10**digits - 1)
    whole = rng.randint(min(low, high // 10), high) if low > high else rng.randint(low, high)
    if column.type == "money":
        return whole * 100 + rng.choice((0, 0, 25, 50, 75, 95, 99))
    is_whole = column.type == "integer" or re.search("quantity|qty", words)
    return whole if is_whole else whole + rng.randrange(10) / 10
