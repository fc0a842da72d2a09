"""Reads rows, and shows them as the nested records that the benchmark's tools return."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.toolworld.tau2 import tables

Row = sql.Row[Any]
Record = dict[str, Any]


def find(db: sql.Connection, table: sql.Table, missing: str, **key: str) -> Row:
    """Give the one row, or refuse the call with the message `missing`."""
    row = db.execute(sql.select(table).filter_by(**key)).first()
    if row is None:
        raise InvalidAction(missing)
    return row


def listed(db: sql.Connection, table: sql.Table, **owner: str) -> Sequence[Row]:
    return db.execute(sql.select(table).filter_by(**owner).order_by(table.c.position)).all()


def show_variant(variant: Row) -> Record:
    return _fields(variant, "item_id", "options", "available", "price")


def show_user(db: sql.Connection, user_id: str) -> Record:
    user = find(db, tables.users, "User not found", user_id=user_id)
    methods = [
        _fields(method, "source", "id", "brand", "last_four", "balance")
        for method in listed(db, tables.payment_methods, user_id=user_id)
    ]
    return {
        "user_id": user_id,
        "name": _fields(user, "first_name", "last_name"),
        "address": _fields(user, *tables.ADDRESS),
        "email": user.email,
        "payment_methods": {
            method["id"]: {name: value for name, value in method.items() if value is not None}
            for method in methods
        },
        "orders": [order.order_id for order in listed(db, tables.orders, user_id=user_id)],
    }


def show_order(db: sql.Connection, order_id: str) -> Record:
    order = find(db, tables.orders, "Order not found", order_id=order_id)

    def parts(table: sql.Table, *names: str) -> list[Record]:
        return [_fields(row, *names) for row in listed(db, table, order_id=order_id)]

    def requested(name: str, method_id: str | None) -> list[str] | None:
        if method_id is None:
            return None
        return [row.item_id for row in listed(db, tables.requested_items, order_id=order_id, list=name)]

    exchanged = requested("exchange_items", order.exchange_payment_method_id)
    return {
        "order_id": order_id,
        "user_id": order.user_id,
        "address": _fields(order, *tables.ADDRESS),
        "items": parts(tables.order_lines, "name", "product_id", "item_id", "price", "options"),
        "status": order.status,
        "fulfillments": parts(tables.fulfillments, "tracking_id", "item_ids"),
        "payment_history": parts(tables.ledger, "transaction_type", "amount", "payment_method_id"),
        "cancel_reason": order.cancel_reason,
        "exchange_items": exchanged,
        "exchange_new_items": requested("exchange_new_items", order.exchange_payment_method_id),
        "exchange_payment_method_id": order.exchange_payment_method_id,
        # In the original, a sum over no items is the integer 0.
        "exchange_price_difference": 0 if exchanged == [] else order.exchange_price_difference,
        "return_items": requested("return_items", order.return_payment_method_id),
        "return_payment_method_id": order.return_payment_method_id,
    }


def _fields(row: Row, *names: str) -> Record:
    return {name: getattr(row, name) for name in names}
