"""One order, with the checks and writes that several tools share."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sql

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.toolworld.tau2 import tables
from gym_agents.envs.toolworld.tau2.records import Record, Row, find, listed, show_order

Swap = tuple[Row, Row]
"""A line of the order, and the variant that is to take its place."""


class Order:
    """Opening it refuses the call if there is no such order, or if its status is not among `statuses`."""

    def __init__(self, db: sql.Connection, order_id: str, statuses: Sequence[str], refusal: str) -> None:
        self._db, self._id = db, order_id
        row = find(db, tables.orders, "Order not found", order_id=order_id)
        if row.status not in statuses:
            raise InvalidAction(refusal)
        self._user_id = row.user_id
        self.lines = listed(db, tables.order_lines, order_id=order_id)
        self.ledger = listed(db, tables.ledger, order_id=order_id)
        """The entries from before this call."""
        self._entries = len(self.ledger)

    def method(self, method_id: str) -> Row:
        missing = "Payment method not found"
        return find(self._db, tables.payment_methods, missing, user_id=self._user_id, id=method_id)

    def require_funds(self, method_id: str, amount: float, purpose: str) -> None:
        method = self.method(method_id)
        if method.source == "gift_card" and method.balance < amount:
            raise InvalidAction(f"Insufficient gift card balance to pay for the {purpose}")

    def require_lines(self, item_ids: Sequence[str], refusal: str) -> None:
        """`refusal` may have `{}` for the first id that is asked for more often than it was ordered."""
        asked, ordered = Counter(item_ids), Counter(line.item_id for line in self.lines)
        for item_id in item_ids:
            if asked[item_id] > ordered[item_id]:
                raise InvalidAction(refusal.format(item_id))

    def swaps(self, old_ids: Sequence[str], new_ids: Sequence[str], *, must_differ: bool) -> list[Swap]:
        swaps = []
        for old_id, new_id in zip(old_ids, new_ids, strict=True):
            if must_differ and old_id == new_id:
                raise InvalidAction("The new item id should be different from the old item id")
            line = next(line for line in self.lines if line.item_id == old_id)
            new = find(
                self._db, tables.variants, "Variant not found", item_id=new_id, product_id=line.product_id
            )
            if not new.available:
                raise InvalidAction(f"New item {new_id} not found or available")
            swaps.append((line, new))
        return swaps

    def book(self, kind: str, amount: float, method_id: str) -> None:
        """Add a `payment` or a `refund` to the ledger, and move a gift card's balance with it."""
        entry = {"transaction_type": kind, "amount": amount, "payment_method_id": method_id}
        self._db.execute(tables.ledger.insert(), {"order_id": self._id, "position": self._entries, **entry})
        self._entries += 1
        if (method := self.method(method_id)).source == "gift_card":
            balance = round(method.balance + (amount if kind == "refund" else -amount), 2)
            card = tables.payment_methods.update().filter_by(user_id=self._user_id, id=method_id)
            self._db.execute(card.values(balance=balance))

    def replace_line(self, position: int, item_id: str, details: Row) -> None:
        line = tables.order_lines.update().filter_by(order_id=self._id, position=position)
        self._db.execute(line.values(item_id=item_id, price=details.price, options=details.options))

    def request(self, name: str, item_ids: Sequence[str]) -> None:
        for position, item_id in enumerate(sorted(item_ids)):
            row = {"order_id": self._id, "list": name, "position": position, "item_id": item_id}
            self._db.execute(tables.requested_items.insert(), row)

    def saved(self, **values: Any) -> Record:
        """Set some of the order's columns, and show it as it then stands."""
        if values:
            self._db.execute(tables.orders.update().filter_by(order_id=self._id).values(values))
        return show_order(self._db, self._id)
