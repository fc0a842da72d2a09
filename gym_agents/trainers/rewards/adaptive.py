"""Terms that remember earlier steps: a record to beat, and a price that holds a cost under a limit."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from pydantic import NonNegativeFloat

from gym_agents.core.hashing import digest
from gym_agents.trainers.rewards.quantities import Quantity, amounts, is_function
from gym_agents.trainers.rewards.term import (
    Attempt,
    Failure,
    Occasion,
    Pay,
    Term,
    first_totals,
    scaled,
    total_of,
)


class _OfQuantity(Term):
    of: Quantity

    @property
    def functions(self) -> list[str]:
        return [self.of] if is_function(self.of) else []


class Progress(_OfQuantity):
    """r = weight max(0, x - best), where best is the seat's highest x in earlier steps, or `start`.

    After RetroAgent (Zhang et al. 2026, arXiv:2603.08561), with x counted and not judged by the policy.
    """

    of: Quantity = "reward"
    weight: NonNegativeFloat = 1.0
    per: Literal["task", "kind"] = "task"
    """A kind is an environment's task type at one difficulty."""
    start: float = 0.0

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        records: dict[str, float] = {}
        pays: list[Pay] = []
        for each, amount in zip(attempts, amounts(self.of, attempts, occasion), strict=True):
            if isinstance(amount, Failure):
                pays.append(amount)
                continue
            key, reached = self._key(each), total_of(amount)
            best = occasion.memory.get(key, self.start)
            pays.append(self.weight * max(0.0, reached - best))
            if reached > records.get(key, best):
                records[key] = reached
        occasion.memory.update(records)
        return pays

    def _key(self, attempt: Attempt) -> str:
        episode, task = attempt.episode, attempt.episode.task
        # A growing horizon changes the turn limit, and not the task.
        options = {name: value for name, value in task.options.items() if name != "max_turns"}
        kind = episode.task_type, episode.difficulty
        which = (episode.task_id or task.seed) if self.per == "task" else kind
        return digest((task.env, options, which, attempt.seat))


class Limit(_OfQuantity):
    """r[t] = -m c[t] / at_most, where a PID controller sets m from J, the step's mean of sum(c) / at_most:

    I = max(0, I + J - 1) and m = max(0, kp (J - 1) + ki I + kd max(0, J - the last J)).

    After Stooke et al. (2020). Costs are in units of the limit, so that the same gains suit turns and tokens.
    With a limit of 0 they stay in their own units, and J stands in place of J - 1.
    """

    at_most: NonNegativeFloat
    kp: NonNegativeFloat = 0.5
    ki: NonNegativeFloat = 0.1
    kd: NonNegativeFloat = 0.0

    def pay(self, attempts: Sequence[Attempt], occasion: Occasion) -> list[Pay]:
        costs, memory, unit = amounts(self.of, attempts, occasion), occasion.memory, self.at_most or 1.0
        if totals := first_totals(attempts, costs):
            cost = fmean(totals)
            excess, rise = (cost - self.at_most) / unit, max(0.0, cost - memory.get("cost", cost)) / unit
            integral = max(0.0, memory.get("integral", 0.0) + excess)
            multiplier = max(0.0, self.kp * excess + self.ki * integral + self.kd * rise)
            memory.update(cost=cost, integral=integral, multiplier=multiplier)
            occasion.figures.update(cost=cost, multiplier=multiplier)
        return [scaled(each, -memory.get("multiplier", 0.0) / unit) for each in costs]
