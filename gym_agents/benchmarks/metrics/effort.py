"""What a run's episodes took: moves, tokens, money and time."""

import math
from collections import Counter
from typing import Any

from gym_agents.agents.protocol import CRASH
from gym_agents.core.episode import HELPED, Episode

_STEP = 1.01
"""Latencies are counted in bins of this ratio, so that their quantiles take no memory by the reply."""
_SHORTEST = 1e-6
_REPORTED = ("cost", "prompt_tokens", "completion_tokens", "cut", "seconds")


class Effort:
    """Cost and crashes cover every seat. All else leaves out supporting seats, which only set the scene."""

    def __init__(self) -> None:
        self._episodes = self._moves = self._invalid = self._helped = self._crashes = 0
        self._first_crash: str | None = None
        self._sums: dict[str, float] = {}
        self._counts: Counter[str] = Counter()
        self._latencies: Counter[int] = Counter()

    def add(self, episode: Episode) -> int:
        """Count a scored episode, and give the number of its moves."""
        leads, moves, crash = episode.leads, 0, None
        for turn in episode.turns:
            is_lead, extras = turn.seat in leads, turn.extras
            if is_lead and turn.action is not None:
                moves += 1
                self._invalid += not turn.valid
                self._helped += bool(extras.get(HELPED))
            if not extras:
                continue
            crash = crash or extras.get(CRASH)
            for name in _REPORTED if is_lead else ("cost",):
                # An agent of the user's own may put anything here.
                if isinstance(value := extras.get(name), int | float) and 0 <= value < math.inf:
                    self._sums[name] = self._sums.get(name, 0) + value
                    self._counts[name] += 1
                    if name == "seconds":
                        self._latencies[round(math.log(max(value, _SHORTEST), _STEP))] += 1
        if crash:
            self._crashes += 1
            self._first_crash = self._first_crash or str(crash)
        self._episodes += 1
        self._moves += moves
        return moves

    def figures(self) -> dict[str, Any]:
        """Give fields of a `Summary`. What no turn reported is `None`, and not 0."""
        sums, episodes = self._sums, self._episodes
        return {
            "mean_turns": _ratio(self._moves, episodes),
            "invalid_rate": _ratio(self._invalid, self._moves),
            "helped_rate": _ratio(self._helped, self._moves),
            "cut_rate": _ratio(sums.get("cut"), self._counts["cut"]),
            **self.spending(episodes),
            "latency": self._latency() if self._latencies else None,
            "crashes": self._crashes,
            "first_crash": self._first_crash,
        }

    def spending(self, episodes: int) -> dict[str, Any]:
        """Give tokens and money, shared among so many episodes."""
        sums = self._sums
        return {
            "mean_prompt_tokens": _ratio(sums.get("prompt_tokens"), episodes),
            "mean_completion_tokens": _ratio(sums.get("completion_tokens"), episodes),
            "cost": sums.get("cost"),
            "mean_cost": _ratio(sums.get("cost"), episodes),
        }

    def _latency(self) -> dict[str, float]:
        mean = self._sums["seconds"] / self._counts["seconds"]
        return {"mean": mean, "median": self._quantile(0.5), "p95": self._quantile(0.95)}

    def _quantile(self, share: float) -> float:
        left = share * self._latencies.total()
        for power in sorted(self._latencies):
            left -= self._latencies[power]
            if left <= 0:
                break
        return _STEP**power


def _ratio(total: float | None, count: int) -> float | None:
    return total / count if count and total is not None else None
