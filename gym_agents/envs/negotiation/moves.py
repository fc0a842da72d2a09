"""Parts a reply into its binding move, which comes first, and the talk after it."""

import json
import re
from typing import NamedTuple

from gym_agents.core.errors import InvalidAction

_VERBS = {"accept": "accept", "reject": "reject", "decline": "reject", "quit": "quit", "walk away": "quit"}
_MOVE = re.compile(
    r"(?:(?:action|move) ?: ?)?(?:i(?: will|['\u2019]ll)? )?"
    r"(?:(accept|reject|decline|quit|walk away)(?: (?:the|your|this|that) (?:offer|deal))?"
    r"|(?:counter[- ]?)?offer|propose)(?![a-z]) ?:? ?(?:(?:of|at) )?(.*)",
    re.ASCII,
)
# What follows a mark must not look like more of the terms, as in `120 - 130` or `books=1; hats=2`.
_TALK_BEGINS = re.compile(r"(?:[.!;] | [-\u2013\u2014] |\|) ?(?![ \d$€£¥]|and \d|\w+ ?[=:] ?\d)")
_MARKUP = re.compile(r"[*`\[\]\"\u201c\u201d]")
# The usual reply, which needs none of the tidying.
_PLAIN_OFFER = re.compile(
    r"offer (\$?[0-9]{1,12}(?:\.[0-9]{2}|(?:,? [0-9a-z]{1,9}){0,9}))(?:\n(.*))?", re.DOTALL
)
_MAX_LINE = 2000


class Reading(NamedTuple):
    verb: str
    """`offer`, `accept`, `reject` or `quit`; empty if the first line names none."""
    terms: str
    talk: str


def read_reply(action: str) -> Reading:
    """Only the start of the first line can bind. Whatever comes later is talk, however it looks."""
    if plain := _PLAIN_OFFER.fullmatch(action):
        return Reading("offer", plain[1], plain[2] or "")
    if action.startswith("```") and "\n" in action:
        action = action.partition("\n")[2].removesuffix("```").strip()
    first, _, talk = action.partition("\n")
    line = " ".join(first.split())[:_MAX_LINE]
    move, *aside = _TALK_BEGINS.split(line, 1)
    found = _MOVE.fullmatch(_plain(move))
    if found is None:
        return Reading("", _plain(line), talk)
    return Reading(_VERBS.get(found[1], "offer"), found[2], " ".join([*aside, talk]))


def refusal(terms: str, cause: str) -> InvalidAction:
    return InvalidAction(f"{quoted(terms, 30)} {cause}")


def quoted(text: str, limit: int) -> str:
    """Put others' text on one line and in quotes, with nothing in it that could close them or open a tag."""
    line = " ".join(text.split(maxsplit=limit)[:limit])
    line = line if len(line) <= limit else f"{line[:limit]}..."
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    line = line.replace("\u201c", '"').replace("\u201d", '"')
    return _QUOTE(line).replace("<", "\\u003c")


_QUOTE = json.JSONEncoder(ensure_ascii=False).encode


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).lower().split()).rstrip(".! ")
