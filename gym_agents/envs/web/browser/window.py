"""One page of a context: calls into it, the hands that work it, and the wait until it has settled."""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from gym_agents.core.errors import InfrastructureError, InvalidAction
from gym_agents.envs.web.browser.actions import Action
from gym_agents.envs.web.browser.activity import Activity

EMPTY_PAGE = {"url": "about:blank", "title": "", "tree": ()}
_PAGE_WAS_LEFT = re.compile(
    "target navigated|context was destroyed|Promise was collected|Cannot find .*context"
)
_HOVER_SECONDS = 5
_KEY_BY_KEY = 200
"""Text up to this length is typed a key at a time, where the page listens for keys."""


class Window:
    def __init__(self, page: Page, session: CDPSession, activity: Activity) -> None:
        self.page, self.session, self.activity = page, session, activity
        self.actions = 0
        """A stepped clock moves once for each value of this."""

    @classmethod
    async def open(
        cls, context: BrowserContext, allowed: Sequence[str], note: Callable[[str], None]
    ) -> "Window":
        page = await context.new_page()
        window = cls(page, await context.new_cdp_session(page), Activity(allowed, note))
        await window.activity.follow(window.session)
        return window

    async def evaluate(self, expression: str) -> Any:
        reply = await self.session.send(
            "Runtime.evaluate", {"expression": expression, "returnByValue": True, "awaitPromise": True}
        )
        if details := reply.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"])
            raise InfrastructureError(f"A script failed in the page: {cause:.300}")
        return reply["result"].get("value")

    async def _call(self, function: str, *arguments: object) -> Any:
        """Call a function of our page scripts. The arguments go as JSON, so they are only ever data."""
        result = await self.evaluate(f"globalThis.gymAgents?.{function}(...{json.dumps(arguments)})")
        if isinstance(result, dict) and "refusal" in result:
            raise InvalidAction(result["refusal"])
        return result

    async def call(self, function: str, *arguments: object) -> Any:
        """Give `None` if the page is left before it answers, as it may be during a wait or a scroll."""
        try:
            return await self._call(function, *arguments)
        except Error as error:
            if _PAGE_WAS_LEFT.search(str(error)):
                return None
            raise

    async def navigate(self, address: str) -> None:
        await self.session.send("Page.navigate", {"url": address})

    async def go_back(self) -> bool:
        history = await self.session.send("Page.getNavigationHistory")
        index = history["currentIndex"]
        if index < 1 or history["entries"][index - 1]["url"] == "about:blank":
            return False
        await self.session.send(
            "Page.navigateToHistoryEntry", {"entryId": history["entries"][index - 1]["id"]}
        )
        return True

    async def work(self, action: Action) -> None:
        """Do what the page script plans for an action on an element, with real mouse and key events."""
        mouse, keyboard, text = self.page.mouse, self.page.keyboard, action.text or ""
        plan: dict[str, Any] = {}
        if action.number is not None:
            plan = await self.call("prepare", action.verb, action.number, text) or {}
        if "point" in plan:
            await mouse.move(*plan["point"])
            if action.verb != "hover":
                await mouse.click(*await self._aim_again(action) or plan["point"])
        elif action.verb == "press":
            await keyboard.press(text)
        elif plan.get("typing") and not text:
            await keyboard.press("Delete")
        elif plan.get("typing") == "keys" and len(text) <= _KEY_BY_KEY and text.isprintable():
            await keyboard.type(text)
        elif plan.get("typing"):
            await keyboard.insert_text(text)

    async def _aim_again(self, action: Action) -> Any:
        """A move alone can shift the page: it may close a menu, or swap an icon for one that has to load."""
        changes = self.activity.changes
        point = await self.call("aim", action.number)
        if point and self.activity.is_idle and changes == self.activity.changes:
            return point
        await self.activity.wait(asyncio.get_running_loop().time() + _HOVER_SECONDS)
        return await self.call("aimPatiently", action.number)

    async def settle(self, until: float) -> dict[str, Any]:
        """Give the page's tree once it is at rest, or as it is when the time is up."""
        loop, activity = asyncio.get_running_loop(), self.activity
        while True:
            await activity.wait(until)
            if activity.awaited:
                # The old page cannot be read while a new one is awaited. The step's own limit ends this.
                await activity.wait(loop.time() + 0.25)
                continue
            changes, left = activity.changes, max(0.0, until - loop.time())
            try:
                look = await self._call("look", 1000 * left, self.actions)
            except Error as error:
                # A page that is left takes its unanswered calls with it.
                is_loading = changes != activity.changes or not activity.is_idle
                if self.page.is_closed() or not (is_loading or _PAGE_WAS_LEFT.search(str(error))):
                    raise
                continue
            seen: dict[str, Any] = json.loads(look) if look else dict(EMPTY_PAGE)
            for note in seen.get("notes", ()):
                activity.note(note)
            if not left or (changes == activity.changes and activity.is_idle):
                return seen
