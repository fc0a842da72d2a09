"""Turns a record of WebShop's catalogue into a product."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.records import Record, read_records
from gym_agents.envs.web.shop.pages import label_key
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.supplied.streaming import opening_of, read_members
from gym_agents.envs.web.shop.words import nouns_of

_UNPRICED = 10_000
_AMOUNT = r"\$?\s*((?:[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:\.[0-9]{1,20})?)"
_PRICING = re.compile(rf"{_AMOUNT}(?:\s*(?:-|\u2013|to|(?=\$))\s*{_AMOUNT}(?:\s*\$.*)?)?")
_ASIN = re.compile(r"[A-Za-z0-9][\w.-]{0,39}", re.ASCII)


def read_catalog(path: Path) -> Iterator[Record]:
    if opening_of(path) != "[":
        return read_records(path)
    return (record_of(path, f"item {number}", value) for number, value in read_members(path))


def record_of(path: Path, position: str, value: object) -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{path}, {position}: this must be a JSON object, not {value!r:.60}.")
    return Record(path, position, {name.strip().lower(): each for name, each in value.items()})


def asin_of(record: Record) -> str | None:
    """WebShop's files have some records with `nan` or a longer text in place of an ASIN, which it skips."""
    value = record.fields.get("asin", "")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if "asin" not in record.fields:
        raise record.missing("asin")
    asin = record.as_text(value, "asin")
    return asin if asin != "nan" and _ASIN.fullmatch(asin) else None


def product_of(record: Record, asin: str, attributes: Sequence[str]) -> Product:
    if record.get("name") is None:
        raise record.missing("name")
    title = line(record, record.get("name"), "name") or asin
    categories = record.text("product_category", default="").split("\u203a")
    return Product(
        asin=asin,
        title=title,
        cents=_cents(record),
        description=line(record, record.get("full_description"), "full_description"),
        features=lines(record, "small_description"),
        options=_options(record),
        attributes=tuple(attributes),
        nouns=nouns_of(title),
        # Two products with no query are not of one kind for that.
        query=record.text("query", default="").lower() or asin,
        path=tuple(each.strip() for each in categories if each.strip()),
    )


def line(record: Record, value: object, name: str) -> str:
    return "" if value is None else " ".join(record.as_text(value, name).replace("\0", " ").split())


def lines(record: Record, name: str) -> tuple[str, ...]:
    """Read a field that holds a text or a list of them."""
    value = record.get(name)
    texts = (line(record, each, name) for each in (value if isinstance(value, list) else [value]))
    return tuple(text for text in texts if text)


def _cents(record: Record) -> int:
    """A range of prices gives its middle."""
    text = record.text("pricing", default="")
    if not text:
        return _UNPRICED
    if not (found := _PRICING.fullmatch(text)):
        raise record.error(f"pricing must be like '$12.99' or '$10.00 - $15.00', not {text!r:.60}.")
    amounts = [float(amount.replace(",", "")) for amount in found.groups() if amount]
    return round(100 * sum(amounts) / len(amounts))


def _options(record: Record) -> tuple[tuple[str, tuple[str, ...]], ...]:
    given = record.get("customization_options") or {}
    if not isinstance(given, dict) or not all(isinstance(each, list | None) for each in given.values()):
        raise record.error('customization_options must be like {"color": [{"value": "red"}]}.')
    options = {}
    for name, entries in given.items():
        values = (_option_value(record, entry) for entry in entries or ())
        if distinct := {label_key(value): value for value in values if label_key(value)}:
            options[line(record, name, "customization_options").lower()] = tuple(distinct.values())
    return tuple(options.items())


def _option_value(record: Record, entry: Any) -> str:
    if isinstance(entry, dict) and "value" not in entry:
        raise record.error("an entry of customization_options has no 'value'.")
    value = entry["value"] if isinstance(entry, dict) else entry
    return " ".join(line(record, value, "customization_options").lower().replace("/", " | ").split())
