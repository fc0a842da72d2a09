"""Where an environment's synchronous calls run, so that a slow one holds up no other episode."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


class Host:
    """One thread, always the same, since browsers and database connections may be bound to theirs."""

    def __init__(self) -> None:
        self.inline = False
        """Skip the thread, for an environment that declares that it never blocks."""
        self._thread: ThreadPoolExecutor | None = None

    async def run(self, function: Callable[[], Result]) -> Result:
        if self.inline:
            return function()
        if self._thread is None:
            self._thread = ThreadPoolExecutor(1, "gym-agents-env")
        return await asyncio.get_running_loop().run_in_executor(self._thread, function)

    def close(self) -> None:
        if self._thread is not None:
            self._thread.shutdown(wait=False)
            self._thread = None
