"""The one synchronous way into asynchronous code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_sync(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Run a coroutine to its end: in a thread of its own if, as in a notebook, a loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        is_loop_running = False
    else:
        is_loop_running = True
    if not is_loop_running:
        return asyncio.run(coroutine)
    started: Future[asyncio.Task[Result]] = Future()

    async def main() -> Result:
        started.set_result(asyncio.create_task(coroutine))
        return await started.result()

    with ThreadPoolExecutor(1) as thread:
        finished = thread.submit(asyncio.run, main())
        try:
            return finished.result()
        except KeyboardInterrupt:
            task = started.result()
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise
