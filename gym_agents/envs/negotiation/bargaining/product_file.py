"""Reads a user's products from CSV, JSONL, JSON or Parquet."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP
from pathlib import Path

from gym_agents.core.decimals import MARKS, marks_in_use, readings_of, two_readings
from gym_agents.core.errors import InputError
from gym_agents.core.hashing import derive_rng, digest_files
from gym_agents.core.records import Record, read_records, splits_of, stamp_of
from gym_agents.core.sheet_rows import TOTAL
from gym_agents.envs.negotiation.bargaining.prices import MAX_CENTS
from gym_agents.envs.negotiation.bargaining.products import (
    MAX_TITLE,
    Product,
    draw_limits,
    history_budget,
    listing_budget,
)

_TITLE = ("title", "name", "product_name", "product", "item_name", "item")
_PRICES = {
    "price": ("list_price", "asking_price", "price"),
    "highest_price": ("highest_price",),
    "lowest_price": ("lowest_price",),
    "cost": ("cost", "seller_cost", "unit_cost"),
    "budget": ("budget", "buyer_budget"),
}
_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥"}
_CURRENCY = re.compile(r"(?:us)?([$€£¥])|(?<![a-z])(usd|eur|gbp|jpy)(?![a-z])", re.IGNORECASE)
_AT_AN_END = re.compile(rf"^(?:{_CURRENCY.pattern})\s*|\s*(?:{_CURRENCY.pattern})$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ProductFile:
    products: Sequence[Product]
    splits: dict[Product, set[str]]
    fingerprint: str


def read_products(path: Path, draw_budgets: bool) -> ProductFile:
    return _read(path, stamp_of(path), draw_budgets)


@functools.lru_cache(maxsize=8)
def _read(path: Path, stamp: object, draw_budgets: bool) -> ProductFile:
    written = list(read_records(path))
    if not written:
        raise InputError(f"{path} has no products.")
    rows = [_with_plain_names(row) for row in written]
    signs = [_currency(row) for row in written]
    named = set(filter(None, signs))
    usual = named.pop() if len(named) == 1 else "$"
    products = [
        _product(row, prices, sign or usual, draw_budgets)
        for row, sign, prices in zip(rows, signs, _prices(rows), strict=True)
    ]
    labels = [row.text("split", default="").lower() for row in rows]
    # A shop lists one product in several colours, with titles that differ only at the end.
    titles = [" ".join(product.title.split())[:MAX_TITLE].casefold() for product in products]
    splits: dict[Product, set[str]] = {}
    for product, names in zip(products, splits_of(labels, titles), strict=True):
        splits.setdefault(product, set()).update(names)
    return ProductFile(products, splits, digest_files([path]))


@functools.lru_cache(maxsize=256)
def _plain_name(name: str) -> str:
    """`List Price (USD)` is `list_price`."""
    words = re.findall(r"[^\W_]+", _CURRENCY.sub("", name.replace("%", " percent")))
    return "_".join(words).replace("listprice", "list_price")


def _with_plain_names(row: Record) -> Record:
    fields = {}
    for name, value in row.fields.items():
        if (plain := _plain_name(name) or name) in fields:
            raise row.error(f"two fields are named {plain!r}. Rename one.")
        fields[plain] = None if value == "" else value
    return replace(row, fields=fields)


def _currency(row: Record) -> str:
    """Take it from the prices, their headers or a field `currency`. It is empty if none is named."""
    known = {name for names in _PRICES.values() for name in names} | {"currency"}
    text = " ".join(f"{name} {value}" for name, value in row.fields.items() if _plain_name(name) in known)
    signs = {sign or _SIGNS[code.lower()] for sign, code in _CURRENCY.findall(text)}
    if len(signs) > 1:
        raise row.error(f"the prices are in {' and '.join(sorted(signs))}. Use one currency.")
    return signs.pop() if signs else ""


def _prices(rows: list[Record]) -> Iterator[dict[str, int]]:
    """Give each row's prices in cents. Whether a comma is a decimal mark is decided for whole columns."""
    _refuse_near_misses(rows)
    fitting = {role: _fitting_marks(rows, role) for role in _PRICES}
    in_use = marks_in_use(fitting.values(), rows[0].delimiter or ",")
    for row in rows:
        cells = {role: cell for role in _PRICES if (cell := _cell(row, role))}
        yield {role: _cents(row, role, cell, fitting[role] & in_use) for role, cell in cells.items()}


def _cell(row: Record, role: str) -> str:
    value = row.get(*_PRICES[role])
    text = "" if value is None else str(value).strip()
    return _AT_AN_END.sub("", text) or text


def _fitting_marks(rows: list[Record], role: str) -> set[str]:
    marks = {*MARKS}
    for row in rows:
        if cell := _cell(row, role):
            own = readings_of(cell)
            marks &= own.keys()
            if not marks:
                cause = "is not written like those above it" if own else "is not a number"
                raise row.error(f"the {role} {cell!r:.40} {cause}. Write all prices like 1299.99.")
    return marks


def _cents(row: Record, role: str, cell: str, marks: set[str]) -> int:
    """`1.299` is a fraction only as a JSON number, and there it must not be taken for thousands."""
    readings = readings_of(cell)
    amounts = {readings[mark] for mark in marks}
    amount = max(amounts)
    if len(set(readings.values())) > 1:
        may_be_number = not row.delimiter and "." in cell and str(row.get(*_PRICES[role])) == cell
        if len(amounts) > 1 or (abs(amount) < 1000) != may_be_number:
            raise row.error(two_readings(role, cell))
    cents = int((100 * amount).to_integral_value(ROUND_HALF_UP))
    if not 0 < cents < MAX_CENTS:
        raise row.error(f"the {role} must be from 0.01 to under 10^12, not {cell!r:.40}.")
    return cents


def _refuse_near_misses(rows: list[Record]) -> None:
    """A limit that is missing is drawn, which must not happen because its column is misnamed."""
    names = {name: row for row in reversed(rows) for name in row.fields}
    for role, others in (("cost", ("lowest_price",)), ("budget", ())):
        if names.keys().isdisjoint((*_PRICES[role], *others)):
            for name, row in names.items():
                if role in name.split("_") or difflib.get_close_matches(name, [role, *others], cutoff=0.82):
                    raise row.error(
                        f"if {name!r} is the {role}, name it {role!r}. If not, name it otherwise."
                    )


def _product(row: Record, prices: dict[str, int], currency: str, draw_budgets: bool) -> Product:
    if row.get(*_TITLE) is None and not row.fields.keys().isdisjoint(_TITLE):
        raise row.error("the title is empty.")
    title = unicodedata.normalize("NFC", row.text(*_TITLE))
    if TOTAL.fullmatch(title):
        raise row.error(f"{title!r} looks like a row of sums and not a product. Remove it.")
    list_price = max(prices.get("price", 0), prices.get("highest_price", 0))
    if not list_price:
        is_there = not row.fields.keys().isdisjoint(_PRICES["price"])
        raise row.error("the price is empty.") if is_there else row.missing("price")
    rng = derive_rng("limits", title, list_price)
    budget, cost = prices.get("budget"), prices.get("cost", prices.get("lowest_price"))
    if draw_budgets:
        budget = None
    elif budget is None:
        has_history = cost is not None and "lowest_price" in prices
        budget = history_budget(list_price, cost or 0) if has_history else listing_budget(rng, list_price)
    return Product(title, list_price, *draw_limits(rng, list_price, budget, cost), currency)
