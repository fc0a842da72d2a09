"""The oracle knows which products earn 1. It still searches, opens one, and reads before it buys."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from gym_agents.envs.web.shop.catalog import Catalog
from gym_agents.envs.web.shop.pages import PAGE_SIZE, PREVIOUS, SECTIONS, Link, Page, searching
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.reward import Grader

Move = Link | str
"""A link to follow, or words to search for."""
Read = Set[tuple[str, str]]
"""The ASIN and the kind of each page that has been opened."""

_LONGEST_PURCHASE = 5
"""The turns, apart from options, to open a product and read two sections of it. Buying takes one more."""


@dataclass(frozen=True, slots=True)
class Shopper:
    catalog: Catalog
    grader: Grader

    def next_move(self, page: Page, read: Read, turns_left: int) -> Move:
        """With few turns left it leaves out the reading and the paging, and takes the shortest way."""
        product, place = page.product, page.place
        if product is not None and (picks := self.grader.winning_picks(product, place.picks)) is not None:
            if place.kind in SECTIONS:
                return _labelled(page, PREVIOUS)
            changes = [(at, to) for at, to in enumerate(picks) if to is not None and to != place.picks[at]]
            unread = [each for each in self._worth_reading(product) if (product.asin, each) not in read]
            if unread and turns_left >= len(changes) + 3:
                return _labelled(page, unread[0])
            return page.options[changes[0][0]][changes[0][1]] if changes else _labelled(page, "buy now")
        for link, result in page.results:
            if self.grader.winning_picks(result) is not None:
                return link
        return self._way_to_a_winner(page, turns_left)

    def rank(self, query: str, among: int) -> int | None:
        """Give the place of the first result that can earn 1."""
        results = map(self.catalog.at, self.catalog.search(searching(query).query)[:among])
        wins = (self.grader.winning_picks(result) is not None for result in results)
        return next((place for place, is_winner in enumerate(wins) if is_winner), None)

    def wins_unread(self, query: str) -> bool:
        """Say whether the first result with the price and the options can earn 1."""
        results = map(self.catalog.at, self.catalog.search(searching(query).query))
        first = next(filter(self.grader.is_in_stock, results), None)
        return first is not None and self.grader.winning_picks(first) is not None

    def _way_to_a_winner(self, page: Page, turns_left: int) -> Move:
        goal, target = self.grader.goal, self.grader.target
        page_turns = max(0, turns_left - _LONGEST_PURCHASE - len(goal.options) - 1)
        if page.place.kind == "results":
            rank = self.rank(page.place.query, (page.place.page + page_turns) * PAGE_SIZE)
            if rank is not None and rank >= page.place.page * PAGE_SIZE:
                return _labelled(page, "next")
        for query in self._queries():
            if self.rank(query, max(1, page_turns) * PAGE_SIZE) is not None:
                return searching(query).query
        return target.asin

    def _queries(self) -> Iterator[str]:
        """The last is not in the request. It is for a supplied goal whose own words lead nowhere."""
        yield from (self.grader.goal.keywords, self.grader.goal.text, self.grader.target.title)

    def _worth_reading(self, product: Product) -> list[str]:
        shown = " ".join([product.title, *product.features]).lower()
        is_all_shown = all(attribute in shown for attribute in self.grader.goal.attributes)
        return ["features"] if is_all_shown else ["features", "description"]


def _labelled(page: Page, label: str) -> Link:
    link = page.link(label)
    assert link is not None
    return link
