"""The one Chromium of this process. It has a thread of its own, and lives while any tab is open."""

import asyncio
import contextlib
import importlib
import os
import random
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gym_agents.core.errors import InfrastructureError
from gym_agents.envs.web.browser.finding import require_browser

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

Result = TypeVar("Result")

_START_SECONDS = 120
_STOP_SECONDS = 20
_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    # These two could leave by UDP, which no proxy sees.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--disable-smooth-scrolling",
)
# Left alone, Node lets the driver's garbage pile up over hundreds of episodes.
_NODE_ARGUMENTS = ("--max-semi-space-size=4", "--heap-growing-percent=30")


class _Loop(asyncio.SelectorEventLoop):
    """Keeps hold of the process that Playwright starts, its driver, which Playwright does not give out."""

    driver: asyncio.SubprocessTransport | None = None

    async def subprocess_exec(self, protocol_factory: Any, program: Any, *args: Any, **kwargs: Any) -> Any:
        # In a session of its own, Ctrl-C does not reach it before we have closed the browser.
        self.driver, protocol = await super().subprocess_exec(
            protocol_factory, program, *_NODE_ARGUMENTS, *args, **kwargs, start_new_session=True
        )
        return self.driver, protocol


class Chromium:
    _shared: "Chromium | None" = None
    _lock = threading.RLock()

    def __init__(self) -> None:
        self._program = require_browser()
        self.pid = os.getpid()
        self._users = 0
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._loop = _Loop()
        # What a dead browser leaves unfinished is reported by the call that meets it.
        self._loop.set_exception_handler(lambda loop, context: None)
        self.thread = threading.Thread(target=self._loop.run_forever, name="gym-agents-browser", daemon=True)
        self.thread.start()

    @classmethod
    def acquire(cls) -> "Chromium":
        with cls._lock:
            shared = cls._shared = cls._shared or cls()
            shared._users += 1
            return shared

    def release(self) -> None:
        """Give up one use. After the last, the browser, its driver and the thread are gone."""
        with self._lock:
            self._users -= 1
            if self._users:
                return
            Chromium._shared = None
        self.submit(self._finish()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self.thread.join()
        self._loop.close()

    def submit(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def browser(self) -> "Browser":
        """Give the running browser, starting one if there is none or the last has died."""
        from playwright.async_api import async_playwright

        async with self._launching:
            if self._browser is not None and self._browser.is_connected() and self._has_driver():
                return self._browser
            await self._stop()
            _spare_the_global_generator()
            try:
                async with asyncio.timeout(_START_SECONDS):
                    self._playwright = await async_playwright().start()
                    self._browser = await self._playwright.chromium.launch(
                        executable_path=self._program, args=_ARGUMENTS, env={**os.environ, "TZ": "UTC"}
                    )
            except Exception as error:
                await self._stop()
                raise InfrastructureError(f"{self._program} did not start: {first_line(error)}") from error
            return self._browser

    async def discard(self, browser: "Browser") -> None:
        """Stop a browser that has failed, unless another tab has already replaced it."""
        async with self._launching:
            if browser is self._browser:
                await self._stop()

    def _has_driver(self) -> bool:
        return self._loop.driver is not None and self._loop.driver.get_returncode() is None

    async def _stop(self) -> None:
        """The driver closes the browser when its input ends, and the browser quits when the driver does."""
        playwright, self._playwright, self._browser = self._playwright, None, None
        if playwright is not None:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(playwright.stop(), _STOP_SECONDS)
        if self._loop.driver is not None:
            self._loop.driver.close()
            self._loop.driver = None

    async def _finish(self) -> None:
        await self._stop()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        if others:
            await asyncio.wait(others, timeout=_STOP_SECONDS)

    @classmethod
    def _forget_in_child(cls) -> None:
        """A forked child starts its own browser, and must not hold the input of its parent's driver open."""
        shared, cls._shared, cls._lock = cls._shared, None, threading.RLock()
        if shared and shared._loop.driver and (pipe := shared._loop.driver.get_pipe_transport(0)):
            with contextlib.suppress(OSError, ValueError), Path(os.devnull).open("wb") as nothing:
                os.dup2(nothing.fileno(), pipe.get_extra_info("pipe").fileno(), inheritable=False)
            # Were it collected, it would kill the driver.
            _INHERITED.append(shared)


_INHERITED: list[Chromium] = []
os.register_at_fork(after_in_child=Chromium._forget_in_child)


def _spare_the_global_generator() -> None:
    """Playwright draws an id from `random` as it starts, which would shift a user's seeded draws."""
    with contextlib.suppress(ImportError):
        vars(importlib.import_module("playwright._impl.isomorphic.trace_utils"))["random"] = random.Random()


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
