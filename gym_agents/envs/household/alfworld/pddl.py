"""Reads PDDL text into nested lists."""

import re
from typing import Any

from gym_agents.core.errors import InputError

_COMMENT = re.compile(r";[^\n\r]*")
_DEEPEST = 50


def bare(text: str) -> str:
    """Drop the case and the comments, which PDDL ignores."""
    return _COMMENT.sub("", text.lower()) if ";" in text else text.lower()


def expression(text: str, part: str) -> list[Any]:
    """Read the one bracketed expression in bare text. `part` names it in messages."""
    stack: list[list[Any]] = [[]]
    for token in text.replace("(", " ( ").replace(")", " ) ").replace(",", " ").split():
        if token == "(":
            stack.append([])
            if len(stack) > _DEEPEST:
                raise InputError(f"its {part} is nested too deeply")
        elif token != ")":
            stack[-1].append(token)
        elif len(stack) > 1:
            finished = stack.pop()
            stack[-1].append(finished)
        else:
            raise InputError(f"its {part} closes a bracket that was never opened")
    if len(stack) > 1 or len(stack[0]) != 1 or not isinstance(stack[0][0], list):
        raise InputError(f"its {part} is cut short, or is not PDDL")
    return stack[0][0]
