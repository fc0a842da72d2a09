"""Follows what a page is loading, from the DevTools events, so that a step waits for that and no longer."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from playwright.async_api import CDPSession

from gym_agents.envs.web.browser.opening import origin_of

_Event = dict[str, Any]
_ENDLESS = ("EventSource", "Media", "Ping", "Prefetch", "Other")
_SITE_IS_DOWN = (
    "CONNECTION",
    "EMPTY_RESPONSE",
    "NAME_",
    "ADDRESS_",
    "TIMED_OUT",
    "CERT_",
    "SSL_",
    "INTERNET_",
)
_LONG_POLL_SECONDS = 5
_SERVER_IS_DOWN = (502, 503, 504)


class Activity:
    def __init__(self, allowed: Sequence[str], note: Callable[[str], None]) -> None:
        self.changes = 0
        """Counts loads that have begun. A look at the page stands only if none began meanwhile."""
        self.documents = 0
        self.failure: str | None = None
        """Why an allowed site is taken to be down."""
        self._awaited: tuple[str, str] | None = None
        self._loader = ""
        """The id of the load that gave the page now shown."""
        self._statuses: dict[str, int] = {}
        self._allowed, self.note = allowed, note
        self._main = ""
        self._frames: set[str] = set()
        self._requests: dict[str, str] = {}
        self._idle = asyncio.Event()
        self._idle.set()

    async def follow(self, session: CDPSession) -> None:
        handlers = {
            "Page.frameRequestedNavigation": self._navigation_asked,
            "Page.frameStartedLoading": self._frame_began,
            "Page.frameStoppedLoading": self._frame_ended,
            "Page.frameDetached": self._frame_ended,
            "Page.frameNavigated": self._frame_navigated,
            "Network.requestWillBeSent": self._request_began,
            "Network.responseReceived": self._response_came,
            "Network.loadingFinished": self._request_ended,
            "Network.loadingFailed": self._request_ended,
        }
        for name, handler in handlers.items():
            session.on(name, handler)
        replies = await asyncio.gather(
            session.send("Page.getFrameTree"),
            session.send("Page.enable"),
            session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}),
        )
        self._main = replies[0]["frameTree"]["frame"]["id"]

    @property
    def awaited(self) -> str | None:
        """The address of a page that was asked for and has not yet answered."""
        return self._awaited[1] if self._awaited else None

    @property
    def status(self) -> int:
        """That of the page now shown. A later load that shows nothing, such as a download, leaves it."""
        return self._statuses.get(self._loader, 200)

    @property
    def is_idle(self) -> bool:
        return self._idle.is_set()

    async def wait(self, until: float) -> None:
        if not self.is_idle:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(until):
                    await self._idle.wait()

    def forget(self) -> None:
        """Stop waiting for what is loading now, so that a long poll holds up only the step that began it."""
        self._frames.clear()
        self._requests.clear()
        self._awaited = None
        self._update()

    def _update(self) -> None:
        if self._frames or self._requests or self._awaited:
            self._idle.clear()
        else:
            self._idle.set()

    def _navigation_asked(self, event: _Event) -> None:
        self.changes += 1

    def _frame_began(self, event: _Event) -> None:
        self.changes += 1
        self._frames.add(event["frameId"])
        self._update()

    def _frame_ended(self, event: _Event) -> None:
        self._frames.discard(event["frameId"])
        if event["frameId"] == self._main:
            self._awaited = None
        self._update()

    def _frame_navigated(self, event: _Event) -> None:
        if event["frame"]["id"] == self._main:
            self.documents += 1
            self._awaited, self._loader = None, event["frame"]["loaderId"]
            # The last page's requests end with it, and not always with an event.
            self._requests.clear()
            self._frames &= {self._main}
            self._update()

    def _request_began(self, event: _Event) -> None:
        address = event["request"]["url"]
        is_page = event.get("type") == "Document" and event.get("frameId") == self._main
        origin = origin_of(address)
        if origin not in self._allowed:
            self._requests.pop(event["requestId"], None)
            if is_page and origin:
                self.note(f"Blocked: {origin} is outside this task.")
        elif event.get("type") not in _ENDLESS:
            self.changes += 1
            self._requests[event["requestId"]] = address
            if is_page:
                self._awaited = event["requestId"], address
            elif event.get("type") in ("XHR", "Fetch"):
                asyncio.get_running_loop().call_later(_LONG_POLL_SECONDS, self._request_ended, event)
        self._update()

    def _response_came(self, event: _Event) -> None:
        response = event["response"]
        if event["type"] == "Document" and event.get("frameId") == self._main:
            self._statuses[event["loaderId"]] = response["status"]
        if event["requestId"] not in self._requests:
            return
        if event["type"] in ("Document", "XHR", "Fetch") and response["status"] in _SERVER_IS_DOWN:
            self.failure = f"{response['url']:.200} answered with status {response['status']}"
        if response["mimeType"] == "text/event-stream":
            self._request_ended(event)

    def _request_ended(self, event: _Event) -> None:
        address = self._requests.pop(event["requestId"], None)
        if self._awaited and self._awaited[0] == event["requestId"] and "errorText" in event:
            self._awaited = None
        cause = event.get("errorText", "")
        if (
            address
            and event.get("type") in ("Document", "XHR", "Fetch")
            and any(map(cause.count, _SITE_IS_DOWN))
        ):
            self.failure = f"{address:.200} gave {cause}"
        self._update()
