"""Reads the tag that a reply acts with, such as `<search>` or `<answer>`."""

import re
from collections.abc import Collection

_CLOSING = re.compile(r"</([a-z]+)>")


def first_closed_tag(reply: str, names: Collection[str]) -> tuple[str, str] | None:
    """Give the first of these tags to close, and its text. Later ones rest on results not yet seen."""
    for closing in _CLOSING.finditer(reply):
        if (name := closing[1]) in names:
            _, opened, text = reply[: closing.start()].rpartition(f"<{name}>")
            return (name, text.strip()) if opened else None
    return None
