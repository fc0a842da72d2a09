"""The shop's pages as data: what each one shows and where its links lead. Both modes draw these."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from gym_agents.envs.web.shop.catalog import Catalog
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.reward import Picks

PAGE_SIZE = 10
MAX_QUERY = 1000
HOME, PREVIOUS, NEXT, BUY = "Back to Search", "< Prev", "Next >", "Buy Now"


_IGNORED = re.compile(r"[<>\[\]\x00-\x1f\x7f\ud800-\udfff]")
_READS_AS_MARKUP = re.compile(r"<(?=[/a-z])|[\[\]]")

Kind = Literal["home", "results", "item", "description", "features", "reviews", "bought"]
SECTIONS: tuple[Kind, ...] = ("description", "features", "reviews")


@dataclass(frozen=True, slots=True)
class Place:
    """All the state that a shopper has. In the browser it is the address."""

    kind: Kind = "home"
    query: str = ""
    page: int = 1
    asin: str = ""
    picks: Picks = ()


class Link(NamedTuple):
    label: str
    place: Place


@dataclass(frozen=True, slots=True)
class Page:
    place: Place
    navigation: tuple[Link, ...] = ()
    total: int = 0
    results: tuple[tuple[Link, Product], ...] = ()
    product: Product | None = None
    options: tuple[tuple[Link, ...], ...] = ()
    """The links of each of the product's options."""
    sections: tuple[Link, ...] = ()
    buy: Link | None = None

    @property
    def links(self) -> list[Link]:
        results = (link for link, _ in self.results)
        options = (link for links in self.options for link in links)
        return [*self.navigation, *results, *options, *self.sections, *([self.buy] if self.buy else [])]

    def link(self, label: str) -> Link | None:
        """Find a link by its label, a result by its title, or a value by `option: value`."""
        wanted = label_key(label)
        return next((link for name, link in self._names() if label_key(name) == wanted), None)

    def _names(self) -> Iterator[tuple[str, Link]]:
        yield from ((link.label, link) for link in self.links)
        yield from ((product.title, link) for link, product in self.results)
        for (name, _), links in zip(self.product.options if self.product else (), self.options, strict=False):
            yield from ((f"{name}: {link.label}", link) for link in links)


def label_key(label: str) -> str:
    """Case, spacing and brackets make no difference, so `prev` is `< Prev`."""
    return " ".join(_IGNORED.sub(" ", label.casefold()).split())


def click(link: Link) -> str:
    """Write the action that follows a link, with nothing in it that reads as a tag or another action."""
    return f"click[{_READS_AS_MARKUP.sub(' ', link.label.lower())}]"


def searching(query: str) -> Place:
    """Brackets, like all punctuation, are not searched. Without them a query can be written in any action."""
    words = _IGNORED.sub(" ", query.lower()[:MAX_QUERY]).split()
    return Place("results", " ".join(words)) if words else Place()


def page_at(catalog: Catalog, place: Place) -> Page | None:
    """Give `None` for a place that no link leads to, which only a typed address can name."""
    if place.kind == "home":
        return Page(Place())
    if place.kind == "results":
        return _results(catalog, place)
    product = catalog.named(place.asin)
    if product is None or len(place.picks) != len(product.options):
        return None
    pairs = zip(place.picks, product.options, strict=True)
    if any(pick is not None and pick >= len(values) for pick, (_, values) in pairs):
        return None
    place = replace(place, asin=product.asin)
    if place.kind == "item":
        return _item(place, product)
    back = (Link(HOME, Place()), Link(PREVIOUS, replace(place, kind="item")))
    return Page(place, () if place.kind == "bought" else back, product=product)


def _results(catalog: Catalog, place: Place) -> Page | None:
    query, number, rows = place.query, place.page, catalog.search(place.query)
    shown = [catalog.at(row) for row in rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]]
    if number != 1 and not shown:
        return None
    navigation = [Link(HOME, Place())]
    if number > 1:
        navigation.append(Link(PREVIOUS, Place("results", query, number - 1)))
    if number * PAGE_SIZE < len(rows):
        navigation.append(Link(NEXT, Place("results", query, number + 1)))
    results = tuple(
        (Link(each.asin, Place("item", query, number, each.asin, (None,) * len(each.options))), each)
        for each in shown
    )
    return Page(place, tuple(navigation), len(rows), results)


def _item(place: Place, product: Product) -> Page:
    def onward(kind: Kind, picks: Picks = place.picks) -> Place:
        return Place(kind, place.query, place.page, place.asin, picks)

    results = Place("results", place.query, place.page) if place.query else Place()
    options = tuple(
        tuple(
            Link(label, onward("item", (*place.picks[:option], pick, *place.picks[option + 1 :])))
            for pick, label in enumerate(labels)
        )
        for option, labels in enumerate(_option_labels(product))
    )
    return Page(
        place,
        (Link(HOME, Place()), Link(PREVIOUS, results)),
        product=product,
        options=options,
        sections=tuple(Link(section.title(), onward(section)) for section in SECTIONS),
        buy=Link(BUY, onward("bought")),
    )


def _option_labels(product: Product) -> list[list[str]]:
    """A value that another link's label would hide is labelled with its option's name."""
    values = (value for _, offered in product.options for value in offered)
    uses = Counter(map(label_key, (HOME, PREVIOUS, BUY, *SECTIONS, *values)))
    return [
        [value if uses[label_key(value)] == 1 else f"{name}: {value}" for value in offered]
        for name, offered in product.options
    ]
