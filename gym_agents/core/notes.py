"""Notes to the user about something that is no error."""

import logging
import threading

_noted: set[str] = set()
_noting = threading.Lock()


def warn_once(message: str) -> None:
    """An environment is made many times in a run, and its user needs telling only once."""
    with _noting:
        if message not in _noted:
            _noted.add(message)
            logging.getLogger(__name__).warning("Note: %s", message)
