"""WebShop's reward (Yao et al. 2022): type * (attributes + options + price) / all that was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from gym_agents.envs.web.shop.product import Goal, Product
from gym_agents.envs.web.shop.words import are_close, words_of

Picks = tuple[int | None, ...]
"""For each of a product's options, the place of the value that is selected."""


@dataclass(frozen=True, slots=True)
class Grade:
    type: float
    attributes: tuple[bool, ...]
    options: tuple[bool, ...]
    price: bool

    @property
    def score(self) -> float:
        met = (*self.attributes, *self.options, self.price)
        return self.type * sum(met) / len(met)


@dataclass(frozen=True, slots=True)
class Grader:
    goal: Goal
    target: Product
    """The product that the goal was written for."""
    fuzzy_options: bool = False

    def grade(self, product: Product, picks: Picks) -> Grade:
        chosen = chosen_values(product, picks)
        return Grade(
            type_factor(product, self.target),
            tuple(has_attribute(product, wanted) for wanted in self.goal.attributes),
            tuple(any(self._fits(value, wanted) for value in chosen) for wanted in self.goal.options),
            self.goal.cap is None or product.cents <= self.goal.cap,
        )

    def winning_picks(self, product: Product, picks: Picks = ()) -> Picks | None:
        """Give the picks that earn 1 and differ least from these, or `None` if the product cannot earn it."""
        picks = picks or (None,) * len(product.options)
        grade = self.grade(product, picks)
        if not (grade.price and grade.type == 1 and all(grade.attributes)):
            return None
        plans = self._plans(product, self.goal.options)
        changes = min(plans, key=lambda plan: sum(picks[at] != to for at, to in plan.items()), default=None)
        return None if changes is None else tuple(changes.get(at, pick) for at, pick in enumerate(picks))

    def is_in_stock(self, product: Product) -> bool:
        """Say whether it has the price and offers the options, which can be seen without reading."""
        is_cheap = self.goal.cap is None or product.cents <= self.goal.cap
        return is_cheap and bool(self._plans(product, self.goal.options))

    def _plans(self, product: Product, wanted: Sequence[str]) -> list[dict[int, int]]:
        """List each way to select all wanted values. Two options may offer the same one."""
        plans: list[dict[int, int]] = [{}]
        for each in wanted:
            offers = [
                (option, place)
                for option, (_, values) in enumerate(product.options)
                for place, value in enumerate(values)
                if self._fits(value, each)
            ]
            plans = [plan | {at: to} for plan in plans[:64] for at, to in offers if plan.get(at, to) == to]
        return plans

    def _fits(self, value: str, wanted: str) -> bool:
        if value == wanted:
            return True
        return are_close(value, wanted) if self.fuzzy_options else words_of(value) == words_of(wanted) != []


def chosen_values(product: Product, picks: Picks) -> list[str]:
    pairs = zip(product.options, picks, strict=True)
    return [values[pick] for (_, values), pick in pairs if pick is not None]


def type_factor(product: Product, target: Product) -> float:
    shared_nouns = len({*product.nouns} & {*target.nouns})
    likeness = shared_nouns / len(target.nouns) if target.nouns else 0.2
    if likeness < 0.1:
        return 0.1 if shared_nouns else 0.0
    is_same_kind = product.query == target.query or len({*product.path} & {*target.path}) >= 2
    return 1.0 if is_same_kind or likeness > 0.2 else 0.5


def has_attribute(product: Product, wanted: str) -> bool:
    if wanted in product.attributes or any(are_close(each, wanted) for each in product.attributes):
        return True
    texts = (product.title, " ".join(product.features), product.description)
    return any(wanted in text.lower() for text in texts)
