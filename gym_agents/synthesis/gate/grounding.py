"""Checks that a request states every value that its plan takes as given."""

import datetime
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from gym_agents.synthesis.english import MONTHS
from gym_agents.synthesis.plans import Compare, Condition, Difference, Found, Pick, Step, Worded
from gym_agents.synthesis.proposal import Proposal, Rejection


def require_grounded(proposal: Proposal, instructions: str) -> None:
    tellings = {"the request": proposal.request}
    if proposal.script:
        tellings["the customer"] = proposal.script.whole
    givens = list(_givens(list(proposal.plan)))
    for teller, text in tellings.items():
        for value, may_be_policy in givens:
            if not (mentions(text, value) or (may_be_policy and mentions(instructions, value))):
                raise Rejection(f"{teller} leaves out a value that the solution needs", repr(value))
        if proposal.answer and mentions(text, proposal.answer.value):
            raise Rejection(f"{teller} gives the answer away", repr(proposal.answer.value))


def mentions(text: str, value: object) -> bool:
    """Say whether a text holds a value as a whole word, number or date, in any usual spelling."""
    text = text.casefold()
    for form in _forms(value):
        form = form.casefold()
        if form in text and re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(form)}(?![.,]\d)(?!\w)", text):
            return True
    return False


def _forms(value: object) -> list[str]:
    forms = [str(value)]
    if isinstance(value, int | float) and not isinstance(value, bool) and round(value, 2) == value:
        forms += [f"{value:.2f}", f"{value:,.2f}"]
        forms += [f"{value:.0f}", f"{value:,.0f}"] if value == int(value) else []
    elif isinstance(value, str) and len(value) == len("2025-01-31"):
        with suppress(ValueError):
            day = datetime.date.fromisoformat(value)
            month, numbers = (
                MONTHS[day.month - 1],
                [f"{day.day}{end}" for end in ("", "st", "nd", "rd", "th")],
            )
            forms += [form for number in numbers for form in (f"{number} {month}", f"{month} {number}")]
    return forms


def _givens(part: Any) -> Iterator[tuple[Any, bool]]:
    """Yield each plain value of a plan, and whether the instructions may be its source."""
    match part:
        case Step(tool="refuse"):
            yield part.arguments.get("reason"), True
            yield from _givens(part.when)
        case Step():
            yield from _givens([part.arguments, part.when])
        case Condition():
            yield from _givens(part.left)
            is_plain = not isinstance(part.right, Pick | Difference | Worded)
            yield from [(part.right, True)] if is_plain else _givens(part.right)
        case Pick():
            yield from _givens(part.rows)
        case Found():
            yield from _givens([part.step, part.clues])
        case Compare():
            yield from _givens(part.value)
        case Difference():
            yield from _givens([part.minuend, part.subtrahend])
        case Worded():
            yield part.words, True
        case Mapping():
            yield from _givens(list(part.values()))
        case list() | tuple():
            for each in part:
                yield from _givens(each)
        case None:
            return
        case _:
            yield part, False
