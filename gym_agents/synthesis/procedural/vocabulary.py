"""The words that dress patterns as one business or another: a file a business, in `domains/`.

Nouns are singular, in lower case, and take a regular plural. Each field shows a sentence that it must fit.
"""

import functools
import random
from importlib import resources
from typing import Annotated, Self, TypeVar

import pydantic

from gym_agents.core.errors import require_choice
from gym_agents.core.schema import Strict, parse_yaml, validate

Noun = Annotated[str, pydantic.StringConstraints(pattern=r"^[a-z]+( [a-z]+)?$")]
Dollars = Annotated[float, pydantic.Field(ge=1)]
_Words = TypeVar("_Words", bound=Strict)

# Patterns give these names to tables, columns and parameters of their own.
_RESERVED = (
    "address amount balance booking carrier city comment date email extra hold kind level line movement "
    "name note page payment phone plan price quantity role row scan seat status subject title total transfer"
)
_FEWEST_PATTERNS = 8


def _at_least(count: int) -> object:
    return pydantic.Field(min_length=count)


class TicketWords(Strict):
    noun: Noun
    subjects: Annotated[tuple[str, ...], _at_least(12)]
    """Please close my {noun} about the {subject}."""


class OrderWords(Strict):
    noun: Noun
    item: Noun
    """What a row of the catalogue is called."""
    prices: Annotated[dict[str, Dollars], _at_least(14)]
    """Add the {name} to my {noun}. I want 3 of the {name}. Each is singular, and has its price."""


class LedgerWords(Strict):
    noun: Noun
    kinds: Annotated[tuple[str, ...], _at_least(4)]
    """Move $20 from my {kind} {noun}. Freeze my {kind} {noun}."""


class BookingWords(Strict):
    noun: Noun
    titles: Annotated[tuple[str, ...], _at_least(6)]
    """Book me on the {title} {noun} on May 3."""
    venue: Noun
    venues: Annotated[tuple[str, ...], _at_least(3)]
    """The names of the places where they are held."""


class SubscriptionWords(Strict):
    noun: Noun
    services: Annotated[tuple[str, ...], _at_least(4)]
    """Pause my {service} {noun}."""
    tiers: Annotated[tuple[str, ...], _at_least(3)]
    """Move it to the {tier} plan. The cheapest comes first."""
    extras: Annotated[tuple[str, ...], _at_least(4)]
    """Add {extra} to my {service} {noun}. Each suits every service."""
    monthly_price: Dollars
    """Roughly that of the cheapest plan."""


class ShipmentWords(Strict):
    noun: Noun
    contents: Annotated[tuple[str, ...], _at_least(10)]
    """When is the {noun} with my {contents} due?"""


class LoanWords(Strict):
    noun: Noun
    item: Noun
    """What a thing that can be borrowed is called."""
    names: Annotated[tuple[str, ...], _at_least(12)]
    """Extend my {noun} of the {name}. I have brought back the {name}. Each is singular."""


class BillingWords(Strict):
    noun: Noun
    prices: Annotated[dict[str, Dollars], _at_least(8)]
    """Pay my {noun} for the {purpose}. Each has its usual amount."""


class StockWords(Strict):
    noun: Noun
    names: Annotated[tuple[str, ...], _at_least(10)]
    """Write off 3 units of the {variant} {name}. Each is singular, and suits every variant."""
    variant: Noun
    """What the variants are, such as a size or a finish."""
    variants: Annotated[tuple[str, ...], _at_least(3)]
    place: Noun
    places: Annotated[tuple[str, ...], _at_least(3)]
    """Move them to the {name} {place}."""


class ApprovalWords(Strict):
    noun: Noun
    prices: Annotated[dict[str, Dollars], _at_least(10)]
    """Approve Ana Lee's {noun} for the {purpose}. Each has its usual amount."""
    levels: Annotated[tuple[str, ...], _at_least(3)]
    """It is waiting for the {level}. The first to sign comes first."""


class HierarchyWords(Strict):
    noun: Noun
    tree: Annotated[dict[str, Annotated[tuple[str, ...], _at_least(2)]], _at_least(3)]
    """Move Ana Lee to the {name} {noun}. Each upper name has those under it, and all names differ."""


class Domain(Strict):
    """A business, with words for those patterns that such a business would really have."""

    business: str
    """You work at {business}."""
    person: Noun
    """Whom it serves."""
    worker: Noun
    """Who works there."""
    roles: Annotated[tuple[str, ...], _at_least(5)]
    """Ana Lee is now our {role}."""
    tickets: TicketWords | None = None
    orders: OrderWords | None = None
    ledger: LedgerWords | None = None
    booking: BookingWords | None = None
    subscription: SubscriptionWords | None = None
    shipment: ShipmentWords | None = None
    loans: LoanWords | None = None
    billing: BillingWords | None = None
    stock: StockWords | None = None
    approval: ApprovalWords | None = None
    hierarchy: HierarchyWords | None = None

    @property
    def patterns(self) -> dict[str, Strict]:
        return {name: words for name, words in self if isinstance(words, Strict)}

    @pydantic.model_validator(mode="after")
    def _can_name_a_world(self) -> Self:
        if len(self.patterns) < _FEWEST_PATTERNS:
            raise ValueError(f"a domain needs words for {_FEWEST_PATTERNS} patterns")
        nouns = [*_RESERVED.split(), self.person, self.worker]
        for words in self.patterns.values():
            nouns += [word for key, word in words if key in ("noun", "item", "venue", "place", "variant")]
        for noun in nouns:
            if nouns.count(noun) > 1:
                raise ValueError(f"the noun {noun!r} is taken")
        return self


class Names(Strict):
    first_names: tuple[str, ...]
    last_names: tuple[str, ...]
    cities: tuple[str, ...]
    streets: tuple[str, ...]

    def draw_full_names(self, rng: random.Random, count: int) -> list[str]:
        """Give `count` different names, or all that there are."""
        firsts, lasts = self.first_names, self.last_names
        pairs = len(firsts) * len(lasts)
        picks = (divmod(pick, len(firsts)) for pick in rng.sample(range(pairs), min(count, pairs)))
        return [f"{firsts[first]} {lasts[last]}" for last, first in picks]


def read_words(kind: type[_Words], *path: str) -> _Words:
    file = resources.files(__package__).joinpath(*path)
    return validate(kind, parse_yaml(file.read_text("utf-8"), file), file)


@functools.cache
def load_names() -> Names:
    return read_words(Names, "names.yaml")


@functools.cache
def domain_names() -> tuple[str, ...]:
    files = resources.files(__package__).joinpath("domains").iterdir()
    return tuple(sorted(file.name.removesuffix(".yaml") for file in files if file.name.endswith(".yaml")))


@functools.cache
def load_domain(name: str) -> Domain:
    require_choice("domain", name, domain_names())
    return read_words(Domain, "domains", f"{name}.yaml")
