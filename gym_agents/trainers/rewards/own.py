"""A user's `file.py:function` as a term."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from pydantic import Field

from gym_agents.core.errors import InfrastructureError, InputError, describe_error
from gym_agents.core.importing import blamed, load
from gym_agents.trainers.functions import options_for
from gym_agents.trainers.rewards.term import Attempt, Failure, Occasion, Pay, Term


class Own(Term):
    """r = function(attempt, **options). An `InfrastructureError` from it loses only that episode."""

    target: str
    options: dict[str, Any] = Field(default_factory=dict)

    @property
    def functions(self) -> list[str]:
        return [self.target]

    def checked(self) -> Callable[[Attempt], Any]:
        """Load the function, check the options against its parameters, and bind them."""
        function = load(self.target)
        options = options_for(self.target, function, self.options)
        return partial(function, **{key: options[key] for key in self.options})

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        function = self.checked()
        pays: list[Pay] = []
        for each in attempts:
            try:
                with blamed(self.target, passing=(InfrastructureError,)):
                    given = function(each)
                    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
                        given = list(given)
            except InfrastructureError as error:
                pays.append(Failure(describe_error(error)))
            else:
                pays.append(self._as_pay(given, each))
        return pays

    def _as_pay(self, given: Any, attempt: Attempt) -> Pay:
        numbers, count = Real | np.bool_, len(attempt.turns)
        by_turn = isinstance(given, list) and len(given) == count
        values = given if by_turn else [given]
        if not all(isinstance(value, numbers) for value in values):
            raise InputError(
                f"{self.target} must give a number, or one for each of the {count} turns of "
                f"{attempt.seat} in {attempt.episode.id}, not {repr(given)[:80]}."
            )
        if not all(map(math.isfinite, values)):
            return Failure(f"{self.target} gave a number that is not finite")
        return list(map(float, values)) if by_turn else float(given)
