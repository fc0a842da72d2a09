"""From a tournament's episodes to its table."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from gym_agents.benchmarks.intervals import mean_interval
from gym_agents.benchmarks.ratings import rate
from gym_agents.core.episode import Episode

_DRAW = 1e-9
"""Rewards that differ by less are equal."""


@dataclass(frozen=True, slots=True)
class Standing:
    """One agent's results. A bout is one task against one rival, played from every seat."""

    agent: str
    rating: float
    interval: tuple[float, float]
    wins: int
    draws: int
    losses: int
    mean_reward: float
    reward_interval: tuple[float, float] | None
    by_seat: dict[str, float]
    """The mean reward in each seat."""
    by_rival: dict[str, float]
    """The share of bouts won against each rival, with a draw as a half."""


@dataclass(frozen=True, slots=True)
class Standings:
    """A tournament's results, best rating first. An agent with no finished bout is left out."""

    table: list[Standing]
    episodes: int
    errors: int
    first_error: str | None


class Scores:
    """What each agent earned in each seat against each rival, by task."""

    def __init__(self, labels: Sequence[str], seats: Sequence[str]) -> None:
        self._labels, self._seats = labels, seats
        self._earned: dict[tuple[int, int, str], dict[str, list[float]]] = defaultdict(dict)
        self._episodes, self._errors = 0, 0
        self._first_error: str | None = None

    def add(self, seating: Sequence[int], episodes: Iterable[Episode]) -> None:
        """A seat counts for its agent if the rival had all the others."""
        alone = [
            (seat, agent, next(rival for rival in seating if rival != agent))
            for seat, agent in zip(self._seats, seating, strict=True)
            if seating.count(agent) == 1
        ]
        for episode in episodes:
            self._episodes += episode.scored
            self._errors += not episode.scored
            self._first_error = self._first_error or episode.error
            for seat, agent, rival in alone if episode.scored else ():
                by_seat = self._earned[agent, rival, episode.group]
                by_seat.setdefault(seat, []).append(episode.seats[seat].reward)

    def standings(self) -> Standings:
        earned = self._bouts()
        rated = np.flatnonzero((~np.isnan(earned)).any(axis=(0, 2, 3)))
        earned = earned[:, rated][:, :, rated]
        own = earned.mean(axis=3)
        lead = own - own.transpose(0, 2, 1)
        wins = (lead > _DRAW) + 0.5 * (np.abs(lead) <= _DRAW)
        labels, table = [self._labels[index] for index in rated.tolist()], []
        for index, rating in enumerate(rate(wins) if labels else ()):
            played = ~np.isnan(own[:, index])
            rewards = [
                row[mask].tolist() for row, mask in zip(own[:, index], played, strict=True) if mask.any()
            ]
            results = wins[:, index][played]
            table.append(
                Standing(
                    labels[index],
                    rating.value,
                    rating.interval,
                    wins=int((results == 1).sum()),
                    draws=int((results == 0.5).sum()),
                    losses=int((results == 0).sum()),
                    mean_reward=fmean(map(fmean, rewards)),
                    reward_interval=mean_interval(rewards),
                    by_seat=dict(
                        zip(self._seats, earned[:, index][played].mean(axis=0).tolist(), strict=True)
                    ),
                    by_rival={
                        label: float(wins[played[:, rival], index, rival].mean())
                        for rival, label in enumerate(labels)
                        if played[:, rival].any()
                    },
                )
            )
        table.sort(key=lambda standing: -standing.rating)
        return Standings(table, self._episodes, self._errors, self._first_error)

    def _bouts(self) -> NDArray[np.float64]:
        """Give mean rewards by task, agent, rival and seat. A bout that lost a seating to errors is NaN."""
        tasks = sorted({task for _, _, task in self._earned})
        agents = len(self._labels)
        earned = np.full((len(tasks), agents, agents, len(self._seats)), np.nan)
        for (row, task), pair in itertools.product(
            enumerate(tasks), itertools.combinations(range(agents), 2)
        ):
            sides = {side: self._earned.get((side[0], side[1], task), {}) for side in (pair, pair[::-1])}
            if all(len(by_seat) == len(self._seats) for by_seat in sides.values()):
                for (agent, rival), by_seat in sides.items():
                    earned[row, agent, rival] = [fmean(by_seat[seat]) for seat in self._seats]
        return earned
