"""Reads a user's products from CSV, JSONL, JSON or Parquet."""

import difflib
import functools
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import derive_rng, digest_files
from gym_agents.core.records import Record, read_records, splits_of, stamp_of
from gym_agents.envs.negotiation.bargaining.prices import MAX_CENTS
from gym_agents.envs.negotiation.bargaining.products import (
    MAX_TITLE,
    Product,
    draw_limits,
    history_budget,
    listing_budget,
)
from gym_agents.synthesis.from_db.reading.csv_file import Sheet, read_sheet
from gym_agents.synthesis.from_db.reading.csv_values import typed_columns

_SHEETS = (".csv", ".tsv", ".txt")
_TITLE = ("title", "name", "product_name", "product", "item_name", "item")
_PRICES = {
    "price": ("list_price", "asking_price", "price"),
    "highest_price": ("highest_price",),
    "lowest_price": ("lowest_price",),
    "cost": ("cost", "seller_cost", "unit_cost"),
    "budget": ("budget", "buyer_budget"),
}
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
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
    written, delimiter = _rows(path)
    if not written:
        raise InputError(f"{path} has no products.")
    rows = [_with_plain_names(row) for row in written]
    signs = [_currency(row) for row in written]
    named = set(filter(None, signs))
    usual = named.pop() if len(named) == 1 else "$"
    products = [
        _product(row, prices, sign or usual, draw_budgets)
        for row, sign, prices in zip(rows, signs, _prices(rows, delimiter), strict=True)
    ]
    labels = [row.text("split", default="").lower() for row in rows]
    # A shop lists one product in several colours, with titles that differ only at the end.
    titles = [" ".join(product.title.split())[:MAX_TITLE].casefold() for product in products]
    splits: dict[Product, set[str]] = {}
    for product, names in zip(products, splits_of(labels, titles), strict=True):
        splits.setdefault(product, set()).update(names)
    return ProductFile(products, splits, digest_files([path]))


def _rows(path: Path) -> tuple[list[Record], str]:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is not a CSV or JSONL file. Save the products as one.")
    if suffix not in _SHEETS:
        return list(read_records(path)), ","
    left_out: list[str] = []
    sheet = read_sheet(path, left_out)
    for note in left_out:
        logging.getLogger(__name__).warning("Not read as a product: %s.", note)
    rows = [
        Record(path, f"line {line}", dict(zip(sheet.cells, cells, strict=True)))
        for line, *cells in zip(sheet.lines, *sheet.cells.values(), strict=True)
    ]
    return rows, sheet.delimiter


@functools.lru_cache(maxsize=256)
def _plain_name(name: str) -> str:
    """`List Price (USD)` and `listPrice` are `list_price`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _CURRENCY.sub("", name.replace("%", " percent")))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower())).replace("listprice", "list_price")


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


def _prices(rows: list[Record], delimiter: str) -> Iterator[dict[str, int]]:
    """Give each row's prices in cents. Whether a comma is a decimal mark is decided for whole columns."""
    _refuse_near_misses(rows)
    cells = {role: [_cell(row.get(*names)) for row in rows] for role, names in _PRICES.items()}
    sheet = Sheet(rows[0].path, delimiter, cells, [int(row.position.split()[1]) for row in rows])
    columns = typed_columns(sheet, [])
    for role, (_, values) in columns.items():
        if any(isinstance(value, str) for value in values):
            raise _unreadable(sheet, role, rows)
    for place, row in enumerate(rows):
        prices = {}
        for role, (kind, values) in columns.items():
            if cell := cells[role][place]:
                if values[place] is None or kind == "BOOLEAN":
                    raise row.error(f"the {role} {cell!r:.40} is not a number.")
                amount = Decimal(str(values[place]))
                _refuse_two_readings(row, role, cell, amount)
                prices[role] = int((100 * amount).to_integral_value(ROUND_HALF_UP))
                if not 0 < prices[role] < MAX_CENTS:
                    raise row.error(f"the {role} must be from 0.01 to under 10^12, not {cell!r:.40}.")
        yield prices


def _refuse_two_readings(row: Record, role: str, cell: str, amount: Decimal) -> None:
    """`1.299` is a fraction only as a JSON number, and there it must not be taken for thousands."""
    may_be_number = row.path.suffix.lower() not in _SHEETS and str(row.get(*_PRICES[role])) == cell
    if _THOUSANDS.fullmatch(cell) and (amount < 1000) != (may_be_number and "." in cell):
        readings = f"{cell.replace(',', '.')} or {cell[:-4]}{cell[-3:]}"
        raise row.error(f"the {role} {cell!r} may be {readings}. Write it with two decimals.")


def _cell(value: object) -> str:
    text = "" if value is None else str(value).strip()
    return _AT_AN_END.sub("", text) or text


def _unreadable(sheet: Sheet, role: str, rows: list[Record]) -> InputError:
    """Find the first cell with which a column stops being numbers, by halving."""
    cells = sheet.cells[role]

    def are_numbers(some: list[str]) -> bool:
        _, values = typed_columns(replace(sheet, delimiter=",", cells={role: some}), [])[role]
        return not any(isinstance(value, str) for value in values)

    good, bad = 0, len(cells)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if are_numbers(cells[:middle]) else (good, middle)
    cause = "is not written like those above it" if are_numbers([cells[good]]) else "is not a number"
    return rows[good].error(f"the {role} {cells[good]!r:.40} {cause}. Write all prices like 1299.99.")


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
    title = row.text(*_TITLE)
    if _TOTAL.fullmatch(title):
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
