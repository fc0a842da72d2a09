"""Search-R1's tags: reading them from a reply, and keeping them out of what is shown."""

import re
from collections.abc import Sequence

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.search.corpus import Paragraph

MAX_SHOWN = 4000

_CLOSING = re.compile(r"</(search|answer)>")
_TAG_START = re.compile(r"<(?=\s*/|[A-Za-z|])")


def read_action(action: str) -> tuple[str, str]:
    """Give the first tag that is closed, and its text. What follows would rest on results not yet seen."""
    if closing := _CLOSING.search(action):
        _, opened, text = action[: closing.start()].rpartition(f"<{closing[1]}>")
        if opened:
            return closing[1], text.strip()
    raise InvalidAction("Reply with a query in a search tag, or with your answer in an answer tag.")


def inert(text: str) -> str:
    """Put text on one line, with nothing in it that reads as a tag."""
    return _TAG_START.sub("&lt;", " ".join(text.split()))


def as_shown(paragraph: Paragraph) -> Paragraph:
    text = inert(paragraph.text)
    shortened = text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}…"
    return Paragraph(paragraph.id, inert(paragraph.title)[:MAX_SHOWN], shortened)


def information(shown: Sequence[Paragraph]) -> str:
    lines = [f'Doc {rank}(Title: "{each.title}") {each.text}' for rank, each in enumerate(shown, 1)]
    return "<information>" + ("\n".join(lines) or "Nothing was found.") + "</information>"
