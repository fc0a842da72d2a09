"""The retail records as tables. `position` keeps the order of a list, which is part of the state.

Money is a float, as in the original, whose rounding noise `faithful=True` has to reproduce.
"""

from typing import Any

import sqlalchemy as sql
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, Text

ADDRESS = ("address1", "address2", "city", "country", "state", "zip")

metadata = sql.MetaData()


def _texts(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, nullable=False) for name in names]


def _order_id() -> Column[Any]:
    return Column("order_id", Text, ForeignKey("orders.order_id"), primary_key=True)


products = sql.Table("products", metadata, Column("product_id", Text, primary_key=True), *_texts("name"))

variants = sql.Table(
    "variants",
    metadata,
    Column("item_id", Text, primary_key=True),
    Column("product_id", Text, ForeignKey("products.product_id"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("options", JSON, nullable=False),
    Column("available", Boolean, nullable=False),
    Column("price", Float, nullable=False),
)

users = sql.Table(
    "users",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    *_texts("first_name", "last_name", "email", *ADDRESS),
)

payment_methods = sql.Table(
    "payment_methods",
    metadata,
    Column("user_id", Text, ForeignKey("users.user_id"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    *_texts("source"),
    Column("brand", Text),
    Column("last_four", Text),
    Column("balance", Float),
)

orders = sql.Table(
    "orders",
    metadata,
    Column("order_id", Text, primary_key=True),
    Column("user_id", Text, ForeignKey("users.user_id"), nullable=False),
    Column("position", Integer, nullable=False),
    *_texts("status", *ADDRESS),
    Column("cancel_reason", Text),
    Column("exchange_payment_method_id", Text),
    Column("exchange_price_difference", Float),
    Column("return_payment_method_id", Text),
)

order_lines = sql.Table(
    "order_lines",
    metadata,
    _order_id(),
    Column("position", Integer, primary_key=True),
    *_texts("name"),
    Column("product_id", Text, ForeignKey("products.product_id"), nullable=False),
    Column("item_id", Text, ForeignKey("variants.item_id"), nullable=False),
    Column("price", Float, nullable=False),
    Column("options", JSON, nullable=False),
)

fulfillments = sql.Table(
    "fulfillments",
    metadata,
    _order_id(),
    Column("position", Integer, primary_key=True),
    Column("tracking_id", JSON, nullable=False),
    Column("item_ids", JSON, nullable=False),
)

ledger = sql.Table(
    "ledger",
    metadata,
    _order_id(),
    Column("position", Integer, primary_key=True),
    *_texts("transaction_type", "payment_method_id"),
    Column("amount", Float, nullable=False),
)

requested_items = sql.Table(
    "requested_items",
    metadata,
    _order_id(),
    Column("list", sql.Enum("exchange_items", "exchange_new_items", "return_items"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("item_id", Text, ForeignKey("variants.item_id"), nullable=False),
)
