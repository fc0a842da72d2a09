"""What the patterns of one world share: its draft, its people and staff, and its habits of naming."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from gym_agents.synthesis.english import dollars
from gym_agents.synthesis.plans import Condition, Found, Step
from gym_agents.synthesis.procedural.draft import Draft
from gym_agents.synthesis.procedural.entity import Entity, Row
from gym_agents.synthesis.procedural.errands import BusinessRule, Caller, Choice, Errand, Named, Premise
from gym_agents.synthesis.procedural.vocabulary import Domain, load_names
from gym_agents.worlds.spec import Guard

Item = TypeVar("Item")

_VERBS = {
    "list": ("list", "get", "show"),
    "find": ("find", "search", "look_up"),
    "set": ("set", "update", "change"),
}
_BY_NUMBER = 0.1


class NoSuchErrand(Exception):
    """This caller's rows do not allow the errand that was drawn."""


class Business:
    def __init__(self, draft: Draft, domain: Domain, headcount: int) -> None:
        self.draft, self.domain, self.headcount = draft, domain, headcount
        self.verbs = {verb: draft.rng.choice(forms) for verb, forms in _VERBS.items()}
        self.patterns: dict[str, Any] = {}
        """Those added so far, for later ones to link to."""
        self._names = load_names().draw_full_names(draft.rng, 2 * headcount)

    def new_name(self) -> str:
        return self._names.pop()


class Pattern:
    """Building one adds its tables, tools and invariants to the draft, and lists its errands."""

    for_staff = False
    """Whether its errands come from the agent's colleagues, and not from those whom the business serves."""

    def __init__(self, business: Business) -> None:
        self.business, self.draft, self.rng = business, business.draft, business.draft.rng
        self.verbs = business.verbs
        self.errands: list[Callable[[Caller], Errand]] = []
        self.choices: list[Choice] = []
        self.links: list[str] = []
        """Other patterns whose rows its errands change."""
        self.slots: dict[str, str] = {}
        """The words that all of its wordings may use."""

    @property
    def people(self) -> Entity:
        entity: Entity = self.business.patterns["people"].entity
        return entity

    def maybe(self, chance: float = 0.5) -> bool:
        return self.rng.random() < chance

    def page_size(self) -> int | None:
        """For a short list, which some worlds page all the same."""
        return self.rng.choice([None, None, 3, 4])

    def rule(self, reason: str, message: str) -> BusinessRule:
        return BusinessRule(reason, message, self.rng.choice([None, "tool", "agent", "agent"]))

    def offer_detail(self, entity: Entity) -> None:
        if self.maybe(0.85):
            self.draft.add_detail(entity)

    def offer_reader(self, entity: Entity | None, parent: Entity) -> None:
        if entity and self.maybe(0.85):
            self.draft.add_reader(self.verbs["list"], entity, parent)

    def some(self, items: Sequence[Item], fewest: int, most: int) -> list[Item]:
        return self.rng.sample(items, min(self.rng.randint(fewest, most), len(items)))

    def one(self, items: Sequence[Item]) -> Item:
        if not items:
            raise NoSuchErrand
        return self.rng.choice(items)

    def named(self, entity: Entity, row: Row, found: Found, words: str) -> Named:
        """Refer to a row by what describes it, or now and then by its number."""
        # A caller's own rows can be listed without knowing more about them; other rows cannot.
        if self.maybe(_BY_NUMBER) and (entity.detail_tool or not self.for_staff):
            key = {entity.key: row["id"]}
            by_number = (
                Step(entity.detail_tool, key).where() if entity.detail_tool else found.step.where(**key)
            )
            return Named(row, by_number, row["id"], f"{entity.noun} #{row['id']}")
        return described(entity, row, found, words)

    def is_over(self, it: Named, field: str, words: str, cents: int | None = None) -> Premise:
        """Suppose that an amount is over a round limit near it."""
        cents = it.row[field] if cents is None else cents
        limit = round_amount_near(self.rng, cents)
        is_more = Condition(it.found[field], ">", limit / 100)
        return Premise(words.format(it=it, limit=dollars(limit)), is_more, cents > limit)

    def near(self, usual: float) -> int:
        """Give an amount in cents that is about the usual one in dollars."""
        return round(usual * self.rng.uniform(0.8, 1.25)) * 100 + self.rng.choice([0, 0, 50, 95])


def described(entity: Entity, row: Row, found: Found, words: str) -> Named:
    return Named(row, found, found[entity.key], words)


def guard(require: str, message: str) -> Guard:
    return Guard(require=require, message=message)


def need(condition: object) -> None:
    if not condition:
        raise NoSuchErrand


def round_amount_near(rng: random.Random, cents: int) -> int:
    """Give a round amount a little above or below another, for a premise that may or may not hold."""
    step = 500 if cents < 10_000 else 2500
    amount = (cents // step + rng.choice([-2, -1, 0, 1, 2])) * step
    need(amount > 0 and amount != cents)
    return amount
