"""`WebShop-v0` with `browser=True`: the same pages and rules, as a site in Chromium."""

import re
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from gym_agents.core.env import TextEnv
from gym_agents.envs.web.browser.actions import ACTION_HELP, Action
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.view import PageView
from gym_agents.envs.web.env import BrowserEnv, Verdict
from gym_agents.envs.web.shop.addresses import address_of, place_at
from gym_agents.envs.web.shop.env import RULES, WebShop
from gym_agents.envs.web.shop.oracle import Move
from gym_agents.envs.web.shop.pages import BUY, HOME, Link, Page, Place, page_at, searching
from gym_agents.envs.web.shop.site import ShopSite

_SHOP_ACTION = re.compile(r"`*\s*(?:action:\s*)?(search\s*\[|(click|choose)\s*\[(?!\s*[0-9]+\s*\]))", re.I)


class BrowserShop(BrowserEnv, WebShop):
    """It takes the browser's actions and WebShop's. In `click[8]`, the number is always an element's."""

    instructions = (
        f"{RULES}\n{ACTION_HELP}\nsearch[words]  types in the search box and submits it\n"
        "click[label]  clicks the link or button with that label; write a label such as 8 as click[size: 8]"
    )
    blocking = True

    def opening(self) -> Opening:
        self.enter()
        self._site = ShopSite(self.catalog)
        return Opening(self._site, viewport=(1280, 800))

    def goal(self) -> str:
        return self.task.text

    def parse(self, action: str) -> Action:
        if not _SHOP_ACTION.match(action):
            return super().parse(action)
        move = self.read_move(action)
        if isinstance(move, Link):
            return Action("click", self._numbers()[move])
        boxes, buttons = self.view.find("textbox"), self.view.find("button", "Search")
        if not boxes:
            return Action("goto", text=address_of(searching(move)))
        self.tab.perform(Action("type", boxes[0].number, move))
        return Action("click", buttons[0].number)

    def judge(self, view: PageView, answer: str | None) -> Verdict | None:
        paid = self.arrive(self._site.purchase or self._page_in(view))
        return None if paid is None else Verdict(paid == 1, paid, view.text)

    def write_move(self, move: Move) -> str:
        return f"click[{self._numbers()[move]}]" if isinstance(move, Link) else super().write_move(move)

    def fork(self) -> Self:
        return TextEnv.fork(self)

    def _page_in(self, view: PageView) -> Page:
        """Where the address names no page, all that is left is to search or to go back to the first page."""
        address = urlsplit(view.url)
        place = place_at(unquote(address.path), dict(parse_qsl(address.query, keep_blank_values=True)))
        page = page_at(self.catalog, place) if place and view.status == 200 else None
        return page or Page(Place(), (Link(HOME, Place()),))

    def _numbers(self) -> dict[Link, int | None]:
        """The template draws a page's links in their order."""
        elements = [*self.view.find("link"), *self.view.find("button", BUY)]
        return {link: element.number for link, element in zip(self.page.links, elements, strict=True)}
