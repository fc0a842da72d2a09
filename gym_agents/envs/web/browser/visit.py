"""One episode in the browser: its context, its server, and what each action may cost."""

import asyncio
import contextlib
import json
import re
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin

from playwright.async_api import Browser, BrowserContext, Dialog, Error, Page

from gym_agents.core.errors import InfrastructureError, InvalidAction
from gym_agents.envs.web.browser.actions import Action
from gym_agents.envs.web.browser.chromium import Chromium
from gym_agents.envs.web.browser.context import new_context
from gym_agents.envs.web.browser.opening import Opening, origin_of
from gym_agents.envs.web.browser.view import Element, PageView
from gym_agents.envs.web.browser.window import EMPTY_PAGE, Window
from gym_agents.envs.web.serving import Gateway, Served

Result = TypeVar("Result")

_BROWSER_SECONDS = 60.0
"""The time that the browser has for what no page can hold up."""
_MAX_NOTES = 5
_BEFORE_THE_PATH = re.compile(r"^[^:]*:[/\\]{2}[^/\\?#]*")


class Visit:
    def __init__(self, opening: Opening, timeout: float, max_characters: int) -> None:
        self.view = PageView("about:blank", "", ())
        self._opening, self._timeout, self._max_characters = opening, timeout, max_characters
        self._allowed = opening.allowed()
        self._gateway = Gateway()
        self._address = self._allowed[0]
        self._context: BrowserContext | None = None
        self._trace: Path | None = None
        self._death = asyncio.Event()
        self._notes: list[str] = []
        self._part = 0

    def suits(self, opening: Opening) -> bool:
        """Say whether `prepare` would do the same for another opening."""
        ours, theirs = (
            (each.allowed(), each.viewport, each.step_seconds) for each in (self._opening, opening)
        )
        return ours == theirs

    async def prepare(self, chromium: Chromium) -> None:
        """Make a context with an empty page. This is most of a reset's cost, and needs no task."""
        proxy = await self._gateway.start()
        browser = await chromium.browser()
        try:
            self._context = await self._new_context(browser, proxy)
        except (Error, TimeoutError):
            # The browser is stuck, or has died so lately that nobody has noticed.
            await chromium.discard(browser)
            self._context = await self._new_context(await chromium.browser(), proxy)
        self._context.on("close", lambda _: self._death.set())
        self._context.on("dialog", self._answer_dialog)
        await self._open_window()

    async def begin(self, opening: Opening, site: Served, trace: Path | None) -> PageView:
        assert self._context is not None
        self._gateway.serve(site)
        if opening.script:
            await self._within(_BROWSER_SECONDS, self._context.add_init_script(opening.script))
        if trace is not None:
            await self._within(
                _BROWSER_SECONDS, self._context.tracing.start(screenshots=True, snapshots=True)
            )
            self._trace = trace
        self._address = urljoin(f"{self._allowed[0]}/", opening.start)
        # A slow start is no fault of the agent's, so it has longer than a step.
        await self._step(Action("goto", text=self._address), 3 * self._timeout)
        if self.view.url == "about:blank":
            raise InfrastructureError(f"The start page {self._address} did not load. {' '.join(self._notes)}")
        return self.view

    async def perform(self, action: Action | None) -> PageView:
        await self._step(action, self._timeout)
        return self.view

    async def evaluate(self, expression: str) -> Any:
        return await self._within(_BROWSER_SECONDS, self._window.evaluate(expression))

    async def screenshot(self) -> bytes:
        return await self._within(_BROWSER_SECONDS, self._window.page.screenshot())

    async def require_alive(self) -> None:
        await self._within(_BROWSER_SECONDS, self._window.session.send("Browser.getVersion"))

    async def save_trace(self) -> None:
        trace, self._trace = self._trace, None
        if trace is not None and self._context is not None:
            await self._within(_BROWSER_SECONDS, self._context.tracing.stop(path=trace))

    async def end(self) -> None:
        with contextlib.suppress(Exception):
            await self.save_trace()
        if self._context is not None:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._context.close(), _BROWSER_SECONDS)
        self._gateway.stop()

    async def _new_context(self, browser: Browser, proxy: str) -> BrowserContext:
        return await self._within(
            _BROWSER_SECONDS, new_context(browser, self._opening, proxy, self._gateway.key)
        )

    async def _open_window(self) -> None:
        assert self._context is not None
        self._window = await self._within(
            _BROWSER_SECONDS, Window.open(self._context, self._allowed, self._note)
        )
        self._window.page.on("crash", lambda _: self._death.set())
        self._context.on("page", self._close_popup)
        self._window.page.on("download", lambda _: self._note("Blocked: a download."))

    async def _within(self, seconds: float, work: Awaitable[Result]) -> Result:
        """Wait for work, but not beyond the time given or the browser's death."""
        task, death = asyncio.ensure_future(work), asyncio.ensure_future(self._death.wait())
        try:
            await asyncio.wait((task, death), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if self._death.is_set():
                raise InfrastructureError("The browser has died, or the page has crashed.")
            if not task.done():
                raise TimeoutError(f"it did not answer in {seconds:g} seconds")
            return task.result()
        finally:
            task.cancel()
            death.cancel()

    async def _step(self, action: Action | None, seconds: float) -> None:
        self._notes = []
        documents = self._window.activity.documents
        self._window.activity.forget()
        try:
            look = await self._within(seconds, self._act_and_look(action, seconds))
        except TimeoutError:
            look = await self._recover()
        activity = self._window.activity
        if activity.failure:
            raise InfrastructureError(f"The site is down: {activity.failure}.")
        if activity.documents != documents:
            self._part = 0
        address, home = look["url"], self._allowed[0]
        if origin_of(address):
            self._address = address
        self.view = PageView(
            address.removeprefix(home) if address.startswith(f"{home}/") else address,
            look["title"],
            tuple(map(Element.from_page, look["tree"])),
            tuple(self._notes),
            activity.status,
            look.get("report"),
            self._part,
            self._max_characters,
        )

    async def _act_and_look(self, action: Action | None, seconds: float) -> dict[str, Any]:
        # Half of the time is kept back, to tell a page that is only busy from one that hangs.
        until = asyncio.get_running_loop().time() + seconds / 2
        if action is not None:
            await self._act(action)
            self._window.actions += 1
        look = await self._window.settle(until)
        if look["url"].startswith("chrome-error:") and not self._window.activity.failure:
            if not self._notes:
                self._note("That page could not be loaded.")
            if not await self._window.go_back():
                await self._window.navigate("about:blank")
            look = await self._window.settle(until)
        return look

    async def _act(self, action: Action) -> None:
        window = self._window
        if action.verb == "goto":
            await window.navigate(self._resolve(action.text or ""))
        elif action.verb == "back":
            if not await window.go_back():
                raise InvalidAction("There is no earlier page.")
        elif action.verb == "wait":
            await window.call("wait")
        elif action.verb == "scroll" and action.number is None:
            last = len(self.view.parts) - 1
            part = min(self._part, last)
            moves = {"down": part + 1, "up": part - 1, "top": 0, "bottom": last}
            self._part = max(0, min(moves[action.text or "down"], last))
            await window.call("scrollPage", self._part / last if last else action.text in ("down", "bottom"))
        else:
            await window.work(action)

    def _resolve(self, text: str) -> str:
        try:
            address = urljoin(self._address, re.sub(r"[\t\r\n]", "", text.strip()))
        except ValueError:
            address = ""
        if (origin := origin_of(address)) is None or origin not in self._allowed:
            raise InvalidAction(
                "That address is outside this task. Give a path on this site, such as goto[/]."
            )
        # The browser may read a strange host otherwise than we do, so it is given the one that was checked.
        return origin + _BEFORE_THE_PATH.sub("", address)

    async def _recover(self) -> dict[str, Any]:
        """Stop a script that does not end. If the page is still stuck, put an empty one in its place."""
        window = self._window
        if address := window.activity.awaited:
            raise InfrastructureError(f"The site is down: {address:.200} did not answer in time.")

        async def interrupt() -> dict[str, Any]:
            await window.session.send("Runtime.terminateExecution")
            self._notes = ["The page stopped responding, and its script was ended."]
            return await window.settle(0)

        with contextlib.suppress(TimeoutError, Error):
            return await self._within(self._timeout / 2, interrupt())
        window.page.context.remove_listener("page", self._close_popup)
        await self._within(_BROWSER_SECONDS, window.page.close())
        await self._open_window()
        self._notes = ["The page stopped responding, and was closed. Use goto to open a page."]
        return dict(EMPTY_PAGE)

    def _note(self, note: str) -> None:
        if note not in self._notes and len(self._notes) < _MAX_NOTES:
            self._notes.append(note)

    async def _answer_dialog(self, dialog: Dialog) -> None:
        if dialog.type != "beforeunload":
            words = json.dumps(dialog.message[:300], ensure_ascii=False)
            self._note(f"A dialog said {words}, and was accepted.")
        with contextlib.suppress(Error):
            await dialog.accept(dialog.default_value)

    async def _close_popup(self, popup: Page) -> None:
        """The page script opens links in this window. This is for the windows that get round it."""
        with contextlib.suppress(Error):
            await popup.close()
