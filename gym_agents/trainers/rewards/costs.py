"""Fixed prices, each charged on the turn that incurs it."""

import re
from collections.abc import Sequence

import pydantic
from pydantic import Field, NonNegativeFloat

from gym_agents.core.episode import Turn
from gym_agents.trainers.rewards.quantities import (
    COUNTS,
    sampled_tokens,
    tools_called,
    warn_of_unknown_tools,
)
from gym_agents.trainers.rewards.term import Attempt, Occasion, Pay, Term, scaled


class Format(Term):
    """r[t] = -cost for a move whose whole reply does not match `pattern`, or, with none, that was invalid.

    Only moves that the policy wrote are charged.
    """

    cost: NonNegativeFloat = 0.1
    pattern: str | None = None

    @pydantic.field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"this is not a regular expression: {error}") from None
        return pattern

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        return [[-self.cost * self._is_ill_formed(turn) for turn in each.turns] for each in attempts]

    def _is_ill_formed(self, turn: Turn) -> bool:
        if turn.action is None or turn.tokens is None:
            return False
        if self.pattern is None:
            return not turn.valid
        return not re.fullmatch(self.pattern, turn.reply.strip(), re.DOTALL)


class TurnCost(Term):
    """r[t] = -cost for each move. An aside is not one."""

    cost: NonNegativeFloat

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        return [scaled(COUNTS["turns"](each), -self.cost) for each in attempts]


class TokenCost(Term):
    """r[t] = -(cost x tokens written + prompt_cost x tokens in the prompt), in moves and asides alike."""

    cost: NonNegativeFloat
    prompt_cost: NonNegativeFloat = 0.0

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        return [[-self._price(turn) for turn in each.turns] for each in attempts]

    def _price(self, turn: Turn) -> float:
        prompt_tokens = int(turn.extras.get("prompt_tokens") or 0)
        return self.cost * sampled_tokens(turn) + self.prompt_cost * prompt_tokens


class ToolCost(Term):
    """r[t] = -by_name[tool] for a call of a tool that is listed there, and -cost for a call of any other."""

    cost: NonNegativeFloat = 0.0
    by_name: dict[str, NonNegativeFloat] = Field(default_factory=dict)

    @pydantic.model_validator(mode="after")
    def _has_a_price(self) -> "ToolCost":
        if not self.cost and not self.by_name:
            raise ValueError("give a cost, or prices by_name")
        return self

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        warn_of_unknown_tools(self.by_name, attempts, occasion)
        return [
            [0.0 if name is None else -self.by_name.get(name, self.cost) for name in tools_called(each)]
            for each in attempts
        ]


class HelpCost(Term):
    """r[t] = -cost for each move that a helper made because the seat asked."""

    cost: NonNegativeFloat

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        return [scaled(COUNTS["help"](each), -self.cost) for each in attempts]
