"""`MultiIssue-v0`: two seats divide items that each values in secret."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.game import GameOutcome
from gym_agents.core.hashing import derive_rng, digest_files, is_in_split, split_by_content
from gym_agents.envs.negotiation.game import RULES, Negotiation
from gym_agents.envs.negotiation.multi_issue.portions import counted, read_portion, write_portion
from gym_agents.envs.negotiation.multi_issue.scenarios import (
    KINDS,
    Counts,
    Scenario,
    generate_scenario,
    portions_by_points,
    read_scenarios,
    total,
)

_LEAST_DEMAND = 0.3
"""The part of all its points that a strategy's demand of 0 stands for. No deal at all pays less."""


class MultiIssue(Negotiation[Counts]):
    """Terms are the counts that the first seat gets. Each seat is paid the part of its points that it won."""

    seats = ("player_0", "player_1")
    names = ("The other side", "The other side")
    offer_form = "offer ITEMS"
    score_range = (0.0, 1.0)
    instructions = (
        "Divide the items with the other side, whose values differ from yours and are secret. "
        "Get as many points as you can. No deal gives 0.\n"
    ) + RULES.format(offer="offer ITEMS - name what you keep, as in: offer 1 book, 2 hats")
    task: Scenario

    def __init__(
        self, difficulty: int | None = None, scenarios: str | os.PathLike[str] | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self._kinds = 3 if difficulty is None else difficulty
        if self._kinds not in range(3, len(KINDS) + 1):
            raise InputError(
                f"difficulty is a number of kinds of item from 3 to {len(KINDS)}, not {difficulty!r}."
            )
        if scenarios is not None:
            if difficulty is not None or not isinstance(scenarios, str | os.PathLike):
                raise InputError("scenarios must be the path of a file, which also sets the difficulty.")
            path = Path(scenarios).expanduser()
            self.use_tasks(read_scenarios(path), lambda task: [split_by_content(task.content())])
            self.fingerprint = digest_files([path])

    def draw(self, seed: int) -> Scenario:
        rng = derive_rng("task", self.split, seed)
        while True:
            scenario = generate_scenario(rng, self._kinds)
            if is_in_split(self.split, scenario.content()):
                return scenario

    def start(self) -> None:
        super().start()
        counts = self.task.counts
        self.task_type = f"{sum(counts)}_items"
        self.difficulty = len(counts)
        self._wholes = [total(values, counts) for values in self.task.values]
        self._briefings = [_briefing(counts, values) for values in self.task.values]
        self._is_optimal = False

    def briefing(self, side: int) -> str:
        return self._briefings[side]

    def read_terms(self, side: int, text: str) -> Counts:
        return self.task.portion(side, read_portion(text, self.task.counts))

    def write_terms(self, side: int, terms: Counts) -> str:
        return write_portion(self.task.portion(side, terms))

    def show_terms(self, side: int, terms: Counts) -> str:
        portion = self.task.portion(side, terms)
        return f"you keep {write_portion(portion)} (worth {total(self.task.values[side], portion)})"

    def worth(self, side: int, terms: Counts) -> float:
        return (self._share(side, terms) - _LEAST_DEMAND) / (1 - _LEAST_DEMAND)

    def gains_from(self, side: int, terms: Counts) -> bool:
        return self.task.points(side, terms) > 0

    def terms_for(self, side: int, demand: float) -> Counts:
        """Of the portions that just meet the demand, take the one that the other side has asked for least."""
        task = self.task
        wanted = self._wholes[side] * min(1.0, _LEAST_DEMAND + max(0.0, demand) * (1 - _LEAST_DEMAND))
        groups = portions_by_points(task.counts, task.values[side])
        portions = next(group for points, group in groups.items() if points >= wanted - 1e-9)
        claims = [task.portion(1 - side, offer) for offer in self.records[1 - side].offers]
        keenness = tuple(
            (1 + 10 * sum(asked)) // count for count, *asked in zip(task.counts, *claims, strict=True)
        )
        return task.portion(side, min(portions, key=lambda portion: total(keenness, portion)))

    def settle(self) -> GameOutcome:
        deal = self.deal
        if deal is None:
            return GameOutcome(done=True)
        self._is_optimal = self.task.is_pareto_optimal(deal)
        shares = {seat: self._share(side, deal) for side, seat in enumerate(self.seats)}
        return GameOutcome(
            done=True,
            success=[seat for seat, share in shares.items() if share and self._is_optimal],
            rewards={seat: {"task": share} for seat, share in shares.items()},
        )

    def measures(self, seat: str) -> Mapping[str, float]:
        points = [0 if self.deal is None else self.task.points(side, self.deal) for side in (0, 1)]
        return {
            "deal": self.deal is not None,
            "points": points[self._side(seat)],
            "joint_score": sum(points),
            "joint_share": sum(points) / self.task.best_joint_score(),
            "pareto_optimal": self._is_optimal,
        }

    def _share(self, side: int, division: Counts) -> float:
        return self.task.points(side, division) / self._wholes[side]


def _briefing(counts: Counts, values: Counts) -> str:
    items = zip(counts, KINDS, values, strict=False)
    listed = ", ".join(f"{counted(count, kind)} ({value})" for count, kind, value in items)
    return f"Items, with your points for each one: {listed}."
