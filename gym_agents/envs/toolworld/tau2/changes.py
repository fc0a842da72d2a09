"""The tools that change the database. Each test of `faithful` is a defect of the original, kept or mended."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sql

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.toolworld.tau2.order import Order, Swap
from gym_agents.envs.toolworld.tau2.records import Record, show_user
from gym_agents.envs.toolworld.tau2.tables import ADDRESS, users

_MODIFIED = "pending (item modified)"
_NOT_MODIFIABLE = "Non-pending order cannot be modified"
_UNEVEN = "The number of items to be exchanged should match"


@dataclass(frozen=True, slots=True)
class Changes:
    faithful: bool

    @property
    def tools(self) -> tuple[Callable[..., Record], ...]:
        return (
            self.modify_user_address,
            self.modify_pending_order_address,
            self.modify_pending_order_payment,
            self.modify_pending_order_items,
            self.cancel_pending_order,
            self.exchange_delivered_order_items,
            self.return_delivered_order_items,
        )

    # fmt: off
    def modify_user_address(
        self, db: sql.Connection, user_id: str,
        address1: str, address2: str, city: str, state: str, country: str, zip: str,
    ) -> Record:
        """Replace the address in a customer's profile. Their orders keep their own addresses.

        Args:
            address1: The number and the street.
            address2: The suite or flat. It may be empty.
            state: Its two letters.
            country: As the records write it, such as USA.
        """
        address = _address(address1, address2, city, country, state, zip)
        db.execute(users.update().filter_by(user_id=user_id).values(address))
        return show_user(db, user_id)

    def modify_pending_order_address(
        self, db: sql.Connection, order_id: str,
        address1: str, address2: str, city: str, state: str, country: str, zip: str,
    ) -> Record:
        """Replace the shipping address of a pending order.

        Args:
            address1: The number and the street.
            address2: The suite or flat. It may be empty.
            state: Its two letters.
            country: As the records write it, such as USA.
        """
        order = Order(db, order_id, ["pending", _MODIFIED] if self.faithful else ["pending"], _NOT_MODIFIABLE)
        return order.saved(**_address(address1, address2, city, country, state, zip))
    # fmt: on

    def modify_pending_order_payment(
        self, db: sql.Connection, order_id: str, payment_method_id: str
    ) -> Record:
        """Charge a pending order to another of the customer's payment methods, and refund the first."""
        order = Order(db, order_id, ["pending", _MODIFIED], _NOT_MODIFIABLE)
        order.method(payment_method_id)
        if [entry.transaction_type for entry in order.ledger] != ["payment"]:
            raise InvalidAction("There should be exactly one payment for a pending order")
        [paid] = order.ledger
        if paid.payment_method_id == payment_method_id:
            raise InvalidAction("The new payment method should be different from the current one")
        order.require_funds(payment_method_id, paid.amount, "order")
        order.book("payment", paid.amount, payment_method_id)
        order.book("refund", paid.amount, paid.payment_method_id)
        return order.saved()

    def modify_pending_order_items(
        self,
        db: sql.Connection,
        order_id: str,
        item_ids: list[str],
        new_item_ids: list[str],
        payment_method_id: str,
    ) -> Record:
        """Swap items of a pending order for other variants of the same products. It works once an order.

        Args:
            item_ids: The items to take out, once for each unit.
            new_item_ids: What replaces each of them, in the same order.
            payment_method_id: What pays the difference in price, or is refunded it.
        """
        order = Order(db, order_id, ["pending"], _NOT_MODIFIABLE)
        order.require_lines(item_ids, "{} not found")
        self._require_pairs(item_ids, new_item_ids, _UNEVEN)
        swaps = order.swaps(item_ids, new_item_ids, must_differ=True)
        difference = _difference(swaps) if self.faithful else round(_difference(swaps), 2)
        order.require_funds(payment_method_id, difference, "new item")
        order.book("payment" if difference > 0 else "refund", abs(difference), payment_method_id)
        held = [line.item_id for line in order.lines]
        # Corrected, a line changes once at most, and the order of the pairs makes no difference.
        for line, new in swaps if self.faithful else sorted(swaps, key=lambda swap: swap[1].item_id):
            position = held.index(line.item_id)
            held[position] = new.item_id if self.faithful else None
            order.replace_line(position, new.item_id, swaps[-1][1] if self.faithful else new)
        return order.saved(status=_MODIFIED)

    def cancel_pending_order(self, db: sql.Connection, order_id: str, reason: str) -> Record:
        """Cancel a whole pending order, and refund it.

        Args:
            reason: Either "no longer needed" or "ordered by mistake".
        """
        order = Order(db, order_id, ["pending"], "Non-pending order cannot be cancelled")
        if reason not in ("no longer needed", "ordered by mistake"):
            raise InvalidAction("Invalid reason")
        refunds = [(entry.payment_method_id, entry.amount) for entry in order.ledger]
        for method_id, amount in refunds if self.faithful else _still_paid(order):
            order.book("refund", amount, method_id)
        return order.saved(status="cancelled", cancel_reason=reason)

    def exchange_delivered_order_items(
        self,
        db: sql.Connection,
        order_id: str,
        item_ids: list[str],
        new_item_ids: list[str],
        payment_method_id: str,
    ) -> Record:
        """Ask to exchange delivered items for other variants. An order has one exchange or return at most.

        Args:
            item_ids: The items to send back, once for each unit.
            new_item_ids: What replaces each of them, in the same order.
            payment_method_id: What pays the difference in price, or is refunded it.
        """
        order = Order(db, order_id, ["delivered"], "Non-delivered order cannot be exchanged")
        order.require_lines(item_ids, "Number of {} not found.")
        self._require_pairs(item_ids, new_item_ids, f"{_UNEVEN}.")
        difference = round(_difference(order.swaps(item_ids, new_item_ids, must_differ=not self.faithful)), 2)
        order.require_funds(payment_method_id, difference, "price difference")
        order.request("exchange_items", item_ids)
        order.request("exchange_new_items", new_item_ids)
        return order.saved(
            status="exchange requested",
            exchange_payment_method_id=payment_method_id,
            exchange_price_difference=difference,
        )

    def return_delivered_order_items(
        self, db: sql.Connection, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Ask to return delivered items. An order has one exchange or return at most.

        Args:
            item_ids: The items to send back, once for each unit.
            payment_method_id: What is refunded: the method that paid for the order, or a gift card.
        """
        order = Order(db, order_id, ["delivered"], "Non-delivered order cannot be returned")
        original = [entry.payment_method_id for entry in order.ledger[:1]]
        if order.method(payment_method_id).source != "gift_card" and payment_method_id not in original:
            raise InvalidAction("Payment method should be the original payment method")
        order.require_lines(item_ids, "Some item not found")
        self._require_some(item_ids)
        order.request("return_items", item_ids)
        return order.saved(status="return requested", return_payment_method_id=payment_method_id)

    def _require_pairs(self, item_ids: Sequence[str], new_item_ids: Sequence[str], refusal: str) -> None:
        if len(item_ids) != len(new_item_ids):
            raise InvalidAction(refusal)
        self._require_some(item_ids)

    def _require_some(self, item_ids: Sequence[str]) -> None:
        if not item_ids and not self.faithful:
            raise InvalidAction("At least one item is needed")


def _address(*parts: str) -> dict[str, str]:
    return dict(zip(ADDRESS, parts, strict=True))


def _difference(swaps: Sequence[Swap]) -> float:
    """Added one at a time, since some versions of Python correct the rounding noise of `sum`."""
    total = 0.0
    for line, new in swaps:
        total += new.price - line.price
    return total


def _still_paid(order: Order) -> list[tuple[str, float]]:
    """Give what each method has paid for the order and has not had back."""
    paid: dict[str, float] = defaultdict(float)
    for entry in order.ledger:
        paid[entry.payment_method_id] += (
            entry.amount if entry.transaction_type == "payment" else -entry.amount
        )
    return [(method_id, round(amount, 2)) for method_id, amount in paid.items() if round(amount, 2) > 0]
