"""From a tournament's episodes to its table."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from gym_agents.benchmarks.intervals import Sample, reward_interval
from gym_agents.benchmarks.metrics import describe_mean
from gym_agents.benchmarks.metrics.effort import Effort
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
    crashes: int = 0
    first_crash: str | None = None


def seatings_of(pair: tuple[int, int], seats: int) -> list[tuple[int, ...]]:
    """Give the agent of each seat in a bout's seatings: each takes each seat, and its rival the rest."""
    seatings = (
        tuple(one if place == seat else rival for place in range(seats))
        for one, rival in (pair, pair[::-1])
        for seat in range(seats)
    )
    return list(dict.fromkeys(seatings))


class Scores:
    """What each seat earned in each seating, by task."""

    def __init__(self, labels: Sequence[str], seats: Sequence[str]) -> None:
        self._labels, self._seats = labels, seats
        self._earned: dict[str, dict[tuple[int, ...], list[list[float]]]] = defaultdict(dict)
        self._episodes, self._errors = 0, 0
        self._first_error: str | None = None
        self._effort = Effort()

    def add(self, seating: tuple[int, ...], episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self._episodes += episode.scored
            self._errors += not episode.scored
            self._first_error = self._first_error or episode.error
            if episode.scored:
                self._effort.add(episode)
                rewards = [episode.seats[seat].reward for seat in self._seats]
                self._earned[episode.group].setdefault(seating, []).append(rewards)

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
            by_task = [
                row[mask].tolist() for row, mask in zip(own[:, index], played, strict=True) if mask.any()
            ]
            means = [fmean(each) for each in by_task]
            least, most = min(map(min, by_task)), max(map(max, by_task))
            results = wins[:, index][played]
            by_seat = earned[:, index][played].mean(axis=0).tolist()
            by_rival = {
                label: float(wins[played[:, rival], index, rival].mean())
                for rival, label in enumerate(labels)
                if played[:, rival].any()
            }
            standing = Standing(
                labels[index],
                rating.value,
                rating.interval,
                wins=int((results == 1).sum()),
                draws=int((results == 0.5).sum()),
                losses=int((results == 0).sum()),
                mean_reward=fmean(means),
                reward_interval=reward_interval(Sample.of(means), least, most),
                by_seat=dict(zip(self._seats, by_seat, strict=True)),
                by_rival=by_rival,
            )
            table.append(standing)
        table.sort(key=lambda standing: -standing.rating)
        crashes = (self._effort.figures()[name] for name in ("crashes", "first_crash"))
        return Standings(table, self._episodes, self._errors, self._first_error, *crashes)

    def _bouts(self) -> NDArray[np.float64]:
        """Give mean rewards by task, agent, rival and seat. A bout that lost a seating to errors is NaN.

        Every seat that an agent held counts. If only its lone seats did, a weak agent would be credited with
        the work of its strong teammates.
        """
        agents, seats = len(self._labels), len(self._seats)
        earned = np.full((len(self._earned), agents, agents, seats), np.nan)
        for pair in itertools.combinations(range(agents), 2):
            seatings = seatings_of(pair, seats)
            for row, (_, played) in enumerate(sorted(self._earned.items())):
                if not played.keys() >= set(seatings):
                    continue
                for (agent, rival), seat in itertools.product((pair, pair[::-1]), range(seats)):
                    held = (played[seating] for seating in seatings if seating[seat] == agent)
                    means = [fmean(attempt[seat] for attempt in attempts) for attempts in held]
                    earned[row, agent, rival, seat] = fmean(means)
        return earned


def standings_rows(table: Sequence[Standing]) -> list[list[str]]:
    """Lay out a row an agent under a header. The last columns are the mean rewards by seat."""
    seats = list(table[0].by_seat) if table else []
    rows = [["Agent", "Rating (95% interval)", "Won", "Drawn", "Lost", "Mean reward", *seats]]
    for each in table:
        rating = describe_mean(each.rating, each.interval, digits=0)
        bouts = map(str, (each.wins, each.draws, each.losses))
        reward = describe_mean(each.mean_reward, each.reward_interval)
        rows.append([each.agent, rating, *bouts, reward, *(f"{each.by_seat[seat]:.3f}" for seat in seats)])
    return rows
