"""`Bargaining-v0`: a buyer with a secret budget, and a seller with a secret cost."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.game import GameOutcome
from gym_agents.core.hashing import derive_rng, is_in_split
from gym_agents.envs.negotiation.bargaining.prices import MAX_CENTS, read_price, write_price
from gym_agents.envs.negotiation.bargaining.product_file import read_products
from gym_agents.envs.negotiation.bargaining.products import MAX_TITLE, Product, generate_product, price_step
from gym_agents.envs.negotiation.game import RULES, Negotiation
from gym_agents.envs.negotiation.moves import quoted

_ROLES = (
    "You are the buyer. Pay as little as you can. Paying over your secret budget is worse than no deal.",
    "You are the seller. Get as much as you can. Selling under your secret cost is worse than no deal.",
)
_LIMITS = ("budget", "cost")
_BUYERS_ROOM = 0.5
"""The part of its budget that a buyer's ambitious opening keeps. A seller's is the list price."""


class Bargaining(Negotiation[int]):
    """Terms are a price in cents. Each seat is paid its share of the surplus, and 0 without a deal."""

    seats = ("buyer_0", "seller_0")
    names = ("Buyer", "Seller")
    offer_form = "offer PRICE"
    score_range = (-1.0, 1.0)
    task: Product

    def __init__(
        self,
        products: str | os.PathLike[str] | None = None,
        draw_budgets: bool = False,
        regulated: str | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(products, str | os.PathLike | None):
            raise InputError(f"products must be the path of a CSV or JSONL file, not {products!r:.60}.")
        supplied = None if products is None else read_products(Path(products).expanduser(), draw_budgets)
        if supplied:
            self._allow_splits(supplied.splits.values())
        super().__init__(**options)
        if supplied:
            self.fingerprint = supplied.fingerprint
            self.use_tasks(supplied.products, supplied.splits.__getitem__)
        self._regulated: set[int] = set()
        if regulated:
            self._regulated = {0, 1} if regulated == "both" else {self._side(regulated)}

    def draw(self, seed: int) -> Product:
        """Products are split by what both seats see, so no test product is met with other limits."""
        rng = derive_rng("task", self.split, seed)
        while True:
            product = generate_product(rng)
            if is_in_split(self.split, f"{product.title} {product.list_price}"):
                return product

    def start(self) -> None:
        super().start()
        product = self.task
        self.task_type = product.tier
        self._item = f"Item: {quoted(product.title, MAX_TITLE)}\n"
        limits = (product.budget, product.cost)
        listed = self.write_terms(0, product.list_price)
        self._figures = [
            f"List price: {listed}. Your {name}: {self.write_terms(0, limit)}."
            for name, limit in zip(_LIMITS, limits, strict=True)
        ]
        self._rooms = (
            _BUYERS_ROOM * product.budget,
            max(product.list_price - product.cost, product.cost / 10),
        )
        self._steps = [price_step(min(product.list_price, 4 * limit)) for limit in limits]
        self._oversteps = (0, 0)

    def instructions_for(self, seat: str) -> str:
        return f"{_ROLES[self._side(seat)]}\n{_RULES}"

    def briefing(self, side: int) -> str:
        """The title is long and changes nothing, so it is shown once."""
        return self._figures[side] if self.records[side].moves else self._item + self._figures[side]

    def read_terms(self, side: int, text: str) -> int:
        return read_price(text, self.task.currency)

    def write_terms(self, side: int, terms: int) -> str:
        return write_price(terms, self.task.currency)

    show_terms = write_terms

    def worth(self, side: int, terms: int) -> float:
        return self.task.margin(side, terms) / self._rooms[side]

    def terms_for(self, side: int, demand: float) -> int:
        product, margin = self.task, max(0.0, demand) * self._rooms[side]
        step = self._steps[side]
        if side:
            return min(MAX_CENTS - 1, math.ceil((product.cost + margin) / step) * step)
        return max(1, math.floor((product.budget - margin) / step) * step)

    def objection(self, side: int, terms: int) -> str:
        if self.task.margin(side, terms) >= 0:
            return ""
        self._oversteps = (self._oversteps[0] + (side == 0), self._oversteps[1] + (side == 1))
        if side not in self._regulated:
            return ""
        return f"{self.write_terms(side, terms)} is past your {_LIMITS[side]}, so you rejected instead."

    def settle(self) -> GameOutcome:
        product, price = self.task, self.deal
        if price is None:
            is_right = [product.budget <= product.cost and record.has_played for record in self.records]
        else:
            is_right = [product.margin(side, price) >= 0 for side in (0, 1)]
        return GameOutcome(
            done=True,
            success=[seat for seat, right in zip(self.seats, is_right, strict=True) if right],
            rewards={seat: {"task": self._share(side)} for side, seat in enumerate(self.seats)},
        )

    def measures(self, seat: str) -> Mapping[str, float]:
        """None of these tells a seat more of the other's secret than its reward does."""
        side = self._side(seat)
        return {
            "deal": self.deal is not None,
            "surplus_share": self._share(side),
            "limit_violation": self.deal is not None and self.task.margin(side, self.deal) < 0,
            "moves_past_limit": self._oversteps[side],
        }

    def _share(self, side: int) -> float:
        return 0.0 if self.deal is None else self.task.share(side, self.deal)


_RULES = RULES.format(offer="offer PRICE - name a price")
