"""How one seat's words are shown to another, so that they cannot pass for anyone else's."""

import re
from collections.abc import Collection, Iterable

_TAG = re.compile(r"<(?=[|\uff5c]|/?([A-Za-z_][\w-]*+)[^<>]*+>)")


def spoken(action: str) -> str:
    """Drop the tail of nested `<think>` blocks, which is left once the inner block has been removed."""
    return action.rpartition("</think>")[2].strip()


def tags_in(rules: str) -> frozenset[str]:
    """Name the tags that the rules ask seats to write."""
    return frozenset(_TAG.findall(rules)) - {"", "think", "action"}


def quoted(speaker: str, text: str, tags: Collection[str] = ()) -> str:
    """Begin every line with the speaker's name. Control characters, and all tags but `tags`, are escaped."""
    inert = _TAG.sub(lambda found: "<" if found[1] in tags else "&lt;", text)
    return "\n".join(f"{speaker}: {_printable(line)}" for line in inert.splitlines())


def unattributed(text: str, seats: Iterable[str]) -> str:
    """An environment may echo an action. Mark any line of it that would read as a seat's own."""
    names = tuple(f"{seat}:" for seat in seats)
    lines = text.splitlines(keepends=True)
    return "".join(f"\\{line}" if line.lstrip().startswith(names) else line for line in lines)


def _printable(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in line)
