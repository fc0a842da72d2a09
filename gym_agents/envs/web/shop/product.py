"""What the shop sells, and what a shopper wants."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple


class Product(NamedTuple):
    asin: str
    title: str
    cents: int
    description: str
    features: tuple[str, ...]
    options: tuple[tuple[str, tuple[str, ...]], ...]
    """Each option's name, with its values."""
    attributes: tuple[str, ...]
    """Hidden labels. They are graded and never shown."""
    nouns: tuple[str, ...]
    """The words of the title that say what it is."""
    query: str
    """The kind of product. In WebShop's files, it is the search that found it."""
    path: tuple[str, ...]
    """Its categories, the widest first."""
    picture: str = "box"
    reviews: tuple[tuple[int, str], ...] = ()
    """Stars and text."""

    @property
    def price(self) -> str:
        return f"${self.cents / 100:,.2f}"

    @property
    def rating(self) -> float | None:
        return sum(stars for stars, _ in self.reviews) / len(self.reviews) if self.reviews else None

    @property
    def searched_text(self) -> str:
        values = (value for _, values in self.options for value in values)
        return " ".join([self.title, self.description, *self.features, *values])

    def stored(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def restored(cls, text: str) -> "Product":
        return cls(*_as_tuples(json.loads(text)))


@dataclass(frozen=True, slots=True)
class Goal:
    """Any product may meet it. The one that it was written for, `asin`, fixes the type."""

    text: str
    asin: str
    attributes: tuple[str, ...]
    options: tuple[str, ...]
    cap: int | None
    """The highest price, in cents."""
    keywords: str
    """Words of the text that make a good search."""


def _as_tuples(values: list[Any]) -> tuple[Any, ...]:
    return tuple([_as_tuples(value) if type(value) is list else value for value in values])
