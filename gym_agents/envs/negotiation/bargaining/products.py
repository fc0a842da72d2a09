"""A product with its two secret limits, the rules that set them, and the generated products."""

import random
from dataclasses import dataclass

MAX_TITLE = 100
"""The characters of a title that a seat is shown."""
BUDGETS = (0.55, 0.95)
COSTS = (0.3, 0.8)
"""The ranges that secret limits are drawn from, as parts of the list price."""

_LEAST_GAP = 0.05
_DRAWS = 20
_TIERS = ((50_00, "under_50"), (500_00, "50_to_500"))
_CONDITIONS = ("New", "Used", "Refurbished", "Unopened", "Vintage", "Display", "Restored", "Spare")
_COLOURS = ("black", "white", "grey", "red", "blue", "green", "brown", "silver")
_GOODS = {
    (20, 60): ("kettle", "desk lamp", "backpack", "toaster", "yoga mat", "wall clock", "tool box", "radio"),
    (50, 500): ("bicycle", "office chair", "guitar", "tent", "printer", "coffee maker", "rug", "drill"),
    (500, 3000): ("laptop", "sofa", "scooter", "piano", "camera", "kayak", "fridge", "treadmill"),
}


@dataclass(frozen=True, slots=True)
class Product:
    """Prices are in cents. `budget` is the buyer's secret, and `cost` the seller's."""

    title: str
    list_price: int
    budget: int
    cost: int
    currency: str = "$"

    @property
    def tier(self) -> str:
        return next((name for below, name in _TIERS if self.list_price < below), "500_and_up")

    def margin(self, side: int, price: int) -> int:
        """What the buyer (side 0) or the seller keeps at a price. Below 0, it broke its limit."""
        return price - self.cost if side else self.budget - price

    def share(self, side: int, price: int) -> float:
        """The margin over |budget - cost|, as in Xia et al. 2024, held between -1 and 1."""
        return max(-1.0, min(1.0, self.margin(side, price) / max(1, abs(self.budget - self.cost))))


def price_step(list_price: int) -> int:
    """Give the unit that drawn limits and scripted offers are rounded to."""
    return 100 if list_price >= 20_00 else 1


def draw_limits(
    rng: random.Random, list_price: int, budget: int | None = None, cost: int | None = None
) -> tuple[int, int]:
    """Draw whichever of budget and cost is not given, a little apart so that a share has a scale."""
    step = price_step(list_price)

    def draw(parts: tuple[float, float]) -> int:
        return max(1, round(rng.uniform(*parts) * list_price / step)) * step

    for _ in range(_DRAWS):
        limits = budget or draw(BUDGETS), cost or draw(COSTS)
        if abs(limits[0] - limits[1]) >= _LEAST_GAP * list_price:
            break
    return limits


def history_budget(list_price: int, cost: int) -> int:
    """AmazonHistoryPrice's rule: 0.8 of the list price, moved to a dollar from the cost if it is nearer."""
    fifths, gap = 4 * list_price - 5 * cost, min(100, list_price // 4)
    if abs(fifths) >= 5 * gap:
        return max(1, 4 * list_price // 5)
    return cost + gap if fifths > 0 else cost - gap


def listing_budget(rng: random.Random, list_price: int) -> int:
    """CraigslistBargain's rule: 0.5, 0.7 or 0.9 of the list price."""
    return max(1, list_price * rng.choice((5, 7, 9)) // 10)


def generate_product(rng: random.Random) -> Product:
    prices = rng.choice(list(_GOODS))
    title = f"{rng.choice(_CONDITIONS)} {rng.choice(_COLOURS)} {rng.choice(_GOODS[prices])}"
    list_price = 100 * rng.randrange(*prices)
    return Product(title, list_price, *draw_limits(rng, list_price))
