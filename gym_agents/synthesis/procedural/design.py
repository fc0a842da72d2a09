"""The settings of a procedural world."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from gym_agents.core.errors import InputError, require_choice, require_count, require_share
from gym_agents.synthesis.procedural.starter import STARTER_DIFFICULTY, require_starter_domain
from gym_agents.synthesis.procedural.vocabulary import load_domain

Size = Literal["minimal", "tiny", "small", "medium", "large"]
_HIGHEST_DIFFICULTY = 20
_HIGHEST_IN_SMALL_WORLDS = 12
_DEFAULT_DIFFICULTY = "1-12"


@dataclass(frozen=True, slots=True)
class Design:
    """What kind of world to make. Building it raises `InputError` for a wrong setting."""

    size: Size = "medium"
    tasks: int = 10
    difficulty: int | str | None = None
    """The calls that a task takes: a number, or a range such as `"4-8"`."""
    domain: str | None = None
    canaries: float | None = None
    """The share of worlds with planted instructions."""
    kinds: frozenset[str] | None = None
    """Only tasks of these types are made."""

    def __post_init__(self) -> None:
        require_count("tasks", self.tasks)
        require_choice("size", self.size, get_args(Size))
        if self.canaries is not None:
            require_share("canaries", self.canaries)
        if (STARTER_DIFFICULTY not in self.calls or self.canaries) and self.is_starter:
            raise InputError(
                f"Every task of a {self.size} world takes {STARTER_DIFFICULTY} calls and has no canary. "
                "Choose the size small or above."
            )
        if self.domain is not None and self.is_starter:
            require_starter_domain(self.domain)
        elif self.domain is not None:
            load_domain(self.domain)

    @property
    def is_starter(self) -> bool:
        return self.size in ("minimal", "tiny")

    @property
    def calls(self) -> range:
        text = _DEFAULT_DIFFICULTY if self.difficulty is None else str(self.difficulty)
        found = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", text.replace(" ", ""))
        highest = _HIGHEST_IN_SMALL_WORLDS if self.size == "small" else _HIGHEST_DIFFICULTY
        fewest, most = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= fewest <= most <= highest:
            raise InputError(
                f"difficulty is a number of calls from 1 to {highest} at this size, or a range such as 4-8, "
                f"not {self.difficulty!r}."
            )
        return range(fewest, most + 1)
