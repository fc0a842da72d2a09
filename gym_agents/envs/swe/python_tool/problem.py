"""A problem, and whether a reply answers it."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

LEVELS = ("easy", "medium", "hard")

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,3}(?:,[0-9]{3}){1,20}|[0-9]{1,60})(?:\.[0-9]{1,60})?")
_BOXED = re.compile(r"\$?\\boxed\{(?:\\text\{([^{}]*)\}|(.*))\}\$?", re.DOTALL)
_HALF_A_HUNDREDTH = Decimal("0.005000001")


@dataclass(frozen=True, slots=True)
class Problem:
    """The generator finds the answer in one way, and the oracle's program in its own."""

    question: str
    answer: int | float | str
    """A float is asked for to two decimal places."""
    program: str
    """It prints the answer, from the question's figures and the files alone."""
    files: Mapping[str, bytes] = field(default_factory=dict)

    def accepts(self, reply: str) -> bool:
        if boxed := _BOXED.fullmatch(reply.strip()):
            reply = boxed[1] or boxed[2] or ""
        given = reply.strip().rstrip(".").strip("`'\"").rstrip(".")
        if isinstance(self.answer, str):
            return given.casefold().split() == self.answer.casefold().split()
        if not _NUMBER.fullmatch(given):
            return False
        number = Decimal(given.replace(",", ""))
        if isinstance(self.answer, int):
            return number == self.answer
        return abs(number - Decimal(self.answer)) <= _HALF_A_HUNDREDTH


def code(*parts: str) -> str:
    """Join indented pieces of a program."""
    return "\n".join(textwrap.dedent(part).strip("\n").rstrip() for part in parts if part)
