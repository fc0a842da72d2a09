"""How the items that a side keeps are read from its move, and shown."""

import functools
import re

from gym_agents.envs.negotiation.moves import refusal
from gym_agents.envs.negotiation.multi_issue.scenarios import KINDS, Counts

_LEAD_IN = re.compile(r"(?:i )?(?:keep|get|take) ")
_ENTRY = re.compile(r"([0-9]{1,6}) ?([a-z]+)|([a-z]+) ?[=:] ?([0-9]{1,6})")
_FILLER = re.compile(r"(?:[ ,;]|and)*")
_NUMBERS = re.compile(r"[0-9]{1,6}(?:[ ,]+[0-9]{1,6})*")


@functools.lru_cache(maxsize=4096)
def read_portion(text: str, counts: Counts) -> Counts:
    """Read `2 books, 1 hat`, `books=2 hats=1`, `nothing`, or a bare count for every kind in order."""
    kinds = KINDS[: len(counts)]
    listed = text[found.end() :] if (found := _LEAD_IN.match(text)) else text
    if _NUMBERS.fullmatch(listed):
        portion = tuple(map(int, listed.replace(",", " ").split()))
        if len(portion) != len(counts):
            raise refusal(text, f"needs {len(counts)} counts, or the name of each kind.")
    elif listed.endswith((",", ";", " and")):
        raise refusal(text, "is unfinished. Name all that you keep on one line.")
    elif listed == "nothing" or (listed and _FILLER.fullmatch(_ENTRY.sub("", listed))):
        named: dict[str, int] = {}
        for count, name, name_first, count_last in _ENTRY.findall(listed):
            kind = (name or name_first).removesuffix("s")
            if kind not in kinds or kind in named:
                raise refusal(text, f"must name each of {', '.join(kinds)} at most once, and nothing else.")
            named[kind] = int(count or count_last)
        portion = tuple(named.get(kind, 0) for kind in kinds)
    else:
        raise refusal(text, "is not a list of what you keep, such as 1 book, 2 hats.")
    for kind, taken, count in zip(kinds, portion, counts, strict=True):
        if taken > count:
            raise refusal(text, f"is too much: the table has {counted(count, kind)}.")
    return portion


@functools.lru_cache(maxsize=4096)
def write_portion(portion: Counts) -> str:
    named = [counted(count, kind) for count, kind in zip(portion, KINDS, strict=False) if count]
    return ", ".join(named) or "nothing"


def counted(count: int, kind: str) -> str:
    return f"{count} {kind}{'' if count == 1 else 's'}"
