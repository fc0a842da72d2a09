"""Answers, votes, and which answer wins."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from gym_agents.core.actions import parse_tool_call
from gym_agents.core.errors import InvalidAction

PASS = "pass"

_NAMED = re.compile(r"debater[_ ]?([0-9]+)")


@dataclass(frozen=True, slots=True)
class Answer:
    message: str
    """What neighbours read: the action with its reason."""
    action: str
    key: str
    """Equal for answers that are the same action, whose votes are pooled."""


def read_answer(message: str, *, has_tools: bool) -> Answer:
    before, _, rest = message.partition("<why>")
    action = (before + rest.partition("</why>")[2]).strip()
    if not action:
        raise InvalidAction("Give an action. A reason goes beside it, in <why></why>.")
    return Answer(message, action, action_key(action, has_tools=has_tools))


def action_key(action: str, *, has_tools: bool) -> str:
    """Tool calls are compared by name and arguments, and anything else by its exact text."""
    try:
        call = parse_tool_call(action) if has_tools else None
    except InvalidAction:
        call = None
    return json.dumps([call.name, call.arguments], sort_keys=True) if call else action


def read_vote(reply: str, candidates: Sequence[str]) -> str | None:
    """Give the one debater that a reply names, or `None` for a pass. A bare number will do."""
    text = reply.lower().strip(" .!\"'`*")
    if text == PASS:
        return None
    named = {f"debater_{number}" for number in _NAMED.findall(text) or [text]}
    if len(named) != 1 or not named.issubset(candidates):
        raise InvalidAction(f"Your vote was not counted. Name one of: {', '.join([*candidates, PASS])}.")
    return named.pop()


def winner(answers: Mapping[str, Answer], votes: Iterable[str], rng: random.Random) -> str:
    """Name an author of the action with most votes. A tie goes to the one with most authors, then by lot."""
    backing = Counter(answers[seat].key for seat in votes)
    authors = Counter(answer.key for answer in answers.values())
    best = max((backing[key], authors[key]) for key in authors)
    chosen = rng.choice([key for key in authors if (backing[key], authors[key]) == best])
    return next(seat for seat, answer in answers.items() if answer.key == chosen)
