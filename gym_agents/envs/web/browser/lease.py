"""What a tab holds of the browser. It is apart from the tab, so that a forgotten tab still lets go."""

import asyncio
import contextlib
import os
import threading
from pathlib import Path

from gym_agents.envs.web.browser.chromium import Chromium
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.view import PageView
from gym_agents.envs.web.browser.visit import Visit
from gym_agents.envs.web.serving import Served


class Lease:
    def __init__(self, timeout: float, max_characters: int) -> None:
        self.chromium = Chromium.acquire()
        self.visit: Visit | None = None
        self._limits = timeout, max_characters
        self._has_opened = False
        self._spare: tuple[Visit, asyncio.Task[None]] | None = None
        """The next visit, prepared while the agent thinks."""

    async def open(self, opening: Opening, site: Served, trace: Path | None) -> PageView:
        earlier, self.visit = self.visit, None
        ending = asyncio.gather(*([earlier.end()] if earlier else []))
        try:
            visit = await self._take_spare(opening)
            self.visit = visit or Visit(opening, *self._limits)
            if visit is None:
                await self.visit.prepare(self.chromium)
            view = await self.visit.begin(opening, site, trace)
        finally:
            await asyncio.shield(ending)
        # A tab that is opened only once, as a fork's is, would never use a spare.
        if self._has_opened:
            spare = Visit(opening, *self._limits)
            self._spare = spare, asyncio.create_task(spare.prepare(self.chromium))
        self._has_opened = True
        return view

    async def leave(self) -> None:
        visit, self.visit = self.visit, None
        if visit is not None:
            await visit.end()

    def release(self) -> None:
        if self.chromium.pid != os.getpid():
            return
        if threading.current_thread() is self.chromium.thread:
            # The garbage collector came by on the one thread that cannot wait for the browser.
            threading.Thread(target=self.release).start()
            return
        try:
            self.chromium.submit(self._end()).result()
        finally:
            self.chromium.release()

    async def _take_spare(self, opening: Opening | None) -> Visit | None:
        """Give the spare if it suits the opening and its browser lives. Otherwise end it."""
        if self._spare is None:
            return None
        (spare, preparing), self._spare = self._spare, None
        with contextlib.suppress(Exception):
            await preparing
            if opening is not None and spare.suits(opening):
                await spare.require_alive()
                return spare
        await spare.end()
        return None

    async def _end(self) -> None:
        await asyncio.gather(self._take_spare(None), self.leave())
