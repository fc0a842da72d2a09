"""Turns a record of WebShop's catalogue into a product."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gym_agents.core.records import Record, listed, read_records
from gym_agents.envs.web.shop.pages import label_key
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.words import nouns_of

_UNPRICED = 10_000
_AMOUNT = re.compile(r"\$\s*((?:[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:\.[0-9]{1,20})?)(?![,.]?[0-9])")
_ASIN = re.compile(r"[A-Za-z0-9][\w.-]{0,39}", re.ASCII)


def read_catalog(path: Path) -> Iterator[Record]:
    """A table's gaps are often saved as NaN, which is read as null."""
    for record in read_records(path):
        gaps = [name for name, each in record.fields.items() if isinstance(each, float) and math.isnan(each)]
        record.fields.update(dict.fromkeys(gaps))
        yield record


def asin_of(record: Record) -> str | None:
    """WebShop's files have some records with `nan` or a longer text in place of an ASIN, which it skips."""
    if "asin" not in record.fields:
        raise record.missing("asin")
    asin = record.text("asin", default="")
    return asin if asin != "nan" and _ASIN.fullmatch(asin) else None


def product_of(record: Record, asin: str, attributes: Sequence[str]) -> Product:
    if "name" not in record.fields:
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
    text = "" if value is None else record.as_text(value, name).replace("\0", " ")
    return " ".join(unicodedata.normalize("NFC", text).split())


def lines(record: Record, name: str) -> tuple[str, ...]:
    """Read a field that holds a text or a list of them."""
    value = record.get(name)
    values = listed(value) if record.delimiter or isinstance(value, list) else [value]
    texts = (line(record, each, name) for each in values)
    return tuple(text for text in texts if text)


def _cents(record: Record) -> int:
    """A range gives its middle. A lower second amount is no range, but such as the price of an ounce."""
    text = record.text("pricing", default="")
    if not text:
        return _UNPRICED
    found = _AMOUNT.findall(f"${text}" if re.fullmatch("[0-9.,]+", text) else text)
    if not found:
        raise record.error(f"pricing must be like '$12.99' or '$10.00 - $15.00', not {text!r:.60}.")
    low, *others = (float(amount.replace(",", "")) for amount in found[:2])
    return round(50 * (low + max([low, *others])))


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
