"""Keeps the child process off the network. It stops accidents, and is no sandbox."""

import sys
from typing import Any

_NETWORK_EVENTS = frozenset(
    {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "socket.sendmsg"}
)


class NetworkRefused(BaseException):
    """No `except Exception` catches it, so a game cannot carry on and score without its judge."""


def refuse_network() -> None:
    """This lasts as long as the process."""

    def audit(event: str, arguments: Any) -> None:
        if event in _NETWORK_EVENTS:
            raise NetworkRefused

    sys.addaudithook(audit)


def skip_downloads() -> None:
    """Word games call `nltk.download` even when they have their data, and should work offline then."""
    import nltk

    nltk.download = lambda *args, **kwargs: False
