"""Ends a wait on a child process that hangs."""

import contextlib
import threading
from collections.abc import Callable, Iterator

ANSWER_SECONDS = 120


@contextlib.contextmanager
def deadline(kill: Callable[[], None]) -> Iterator[None]:
    """Call `kill` if the block takes too long. A read from the dead process then fails by itself."""
    timer = threading.Timer(ANSWER_SECONDS, kill)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
