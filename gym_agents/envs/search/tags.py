"""Search-R1's tags: reading them from a reply, and keeping them out of what is shown."""

import re
from collections.abc import Sequence

from gym_agents.core.errors import InvalidAction
from gym_agents.core.tags import first_closed_tag
from gym_agents.envs.search.corpus import Paragraph

MAX_SHOWN = 4000

_TAG_START = re.compile(r"<(?=\s*/|[A-Za-z|])")


def read_action(action: str) -> tuple[str, str]:
    if found := first_closed_tag(action, ("search", "answer")):
        return found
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
