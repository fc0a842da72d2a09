"""The synchronous face of the browser. It may be used from any thread, by one at a time."""

import asyncio
import contextlib
import os
import queue
import weakref
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from gym_agents.core.errors import (
    GymAgentsError,
    InfrastructureError,
    InputError,
    describe_error,
    require_extra,
)
from gym_agents.envs.web.browser.actions import Action
from gym_agents.envs.web.browser.chromium import first_line
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.view import PageView
from gym_agents.envs.web.site import HttpRequest, HttpResponse, Site

if TYPE_CHECKING:
    from gym_agents.envs.web.browser.lease import Lease
    from gym_agents.envs.web.browser.visit import Visit

Result = TypeVar("Result")
_Inbox = queue.SimpleQueue[Callable[[], None] | None]


class Tab:
    """A place in the shared browser. Each `open` begins a visit, in a new context that shares nothing."""

    def __init__(self, *, timeout: float = 20.0, max_characters: int = 8000) -> None:
        self._timeout, self._max_characters = timeout, max_characters
        self._lease: Lease | None = None
        self._inbox: _Inbox = queue.SimpleQueue()

    def open(self, opening: Opening, *, trace: Path | None = None) -> PageView:
        """End any earlier visit, and load the start page. A trace is saved when the visit ends."""
        require_extra("web", "playwright")
        from gym_agents.envs.web.browser.lease import Lease

        if self._lease is None or self._lease.chromium.pid != os.getpid():
            self._lease = Lease(self._timeout, self._max_characters)
            self._release = weakref.finalize(self, self._lease.release)
        self._inbox = queue.SimpleQueue()
        site = _called_through(self._inbox, opening.site) if callable(opening.site) else opening.site
        return self._run(self._lease.open(opening, site, trace))

    @property
    def view(self) -> PageView:
        """The page as the last call left it."""
        return self._visit().view

    def perform(self, action: Action) -> PageView:
        """Act, and wait for the page to settle. Raises `InvalidAction` with a message for the agent."""
        return self._run(self._visit().perform(action))

    def observe(self) -> PageView:
        """Look again, without acting."""
        return self._run(self._visit().perform(None))

    def evaluate(self, expression: str) -> Any:
        """Give the value of JavaScript in the page. This is for a task's own code, never for an agent's."""
        return self._run(self._visit().evaluate(expression))

    def screenshot(self) -> bytes:
        """Give the viewport as a PNG."""
        return self._run(self._visit().screenshot())

    def require_alive(self) -> None:
        """Raise `InfrastructureError` if the browser has died. No page can hold this up."""
        self._run(self._visit().require_alive())

    def save_trace(self) -> None:
        """Write the trace now, if one is being recorded."""
        self._run(self._visit().save_trace())

    def leave(self) -> None:
        """End the visit now, and keep the browser. Its pages can send nothing more."""
        if self._lease is not None and self._lease.chromium.pid == os.getpid():
            self._run(self._lease.leave())

    def close(self) -> None:
        if self._lease is not None:
            self._lease = None
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _visit(self) -> "Visit":
        if self._lease is None or self._lease.visit is None or self._lease.chromium.pid != os.getpid():
            raise InputError("No page is open. Call reset() first.")
        return self._lease.visit

    def _run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Wait for work on the browser's thread, and meanwhile answer the site's requests on this one."""
        assert self._lease is not None
        inbox = self._inbox
        future = self._lease.chromium.submit(work)
        future.add_done_callback(lambda _: inbox.put(None))
        try:
            while not future.done():
                if (job := inbox.get()) is not None:
                    job()
            return future.result()
        except GymAgentsError:
            raise
        except Exception as error:
            raise InfrastructureError(f"The browser failed: {first_line(error)}") from error
        finally:
            future.cancel()


def _called_through(inbox: _Inbox, site: Site) -> Callable[[HttpRequest], Coroutine[Any, Any, HttpResponse]]:
    async def call(request: HttpRequest) -> HttpResponse:
        reply: Future[HttpResponse] = Future()

        def answer() -> None:
            response = HttpResponse(status=500)
            try:
                response = site(request)
            except Exception as error:
                cause = describe_error(error)
                raise InfrastructureError(f"The site failed at {request.path!r:.100}: {cause}") from error
            finally:
                with contextlib.suppress(Exception):
                    reply.set_result(response)

        inbox.put(answer)
        return await asyncio.wrap_future(reply)

    return call
