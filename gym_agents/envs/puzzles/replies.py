"""Reads the one move in a reply, through the markup and the lead-in words that models put around it."""

import re

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.puzzles.grid import DIRECTIONS

_MARKUP = re.compile(r"</?\w+>|\\(?:boxed|text)|```\w*$", re.MULTILINE)
_WORD = re.compile(r"-?[^\W_]+")
# Any other word, such as "not", may change the meaning, and a move cannot be taken back.
_LEAD_IN = "(?:(?:action|answer|final|i|is|ll|move|my|next|will) )*"
_DIRECTION = re.compile(f"{_LEAD_IN}(?:(?:go|push|step|walk) )?({'|'.join(DIRECTIONS)})")
_PLACE = re.compile(
    f"{_LEAD_IN}(?:reveal )?(?:cell )?(?:row )?([0-9]{{1,3}}) (?:column |col )?([0-9]{{1,3}})"
)


def parse_direction(action: str) -> str:
    return _closing_move(action, _DIRECTION, "Reply with one move: up, down, left or right.")[1]


def parse_place(action: str) -> tuple[int, int]:
    """Give a row and a column, as the reply counts them."""
    found = _closing_move(action, _PLACE, "Reply with one cell, its row and then its column: `reveal 2 5`.")
    return int(found[1]), int(found[2])


def _closing_move(action: str, move: re.Pattern[str], advice: str) -> re.Match[str]:
    """Read the last line. After another move it ends a plan, whose last step must not be played first."""
    lines = (" ".join(_WORD.findall(line)) for line in _MARKUP.sub(" ", action.lower()).splitlines())
    moves = [move.fullmatch(line) for line in lines if line]
    if not moves or moves[-1] is None or any(moves[:-1]):
        raise InvalidAction(advice)
    return moves[-1]
