"""What estimators work on: each seat's own turns in each episode."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from gym_agents.core.episode import Episode, Turn
from gym_agents.trainers.advantages.normalising import Floats

Group = Sequence[Episode]
Groups = Sequence[Group]
ByTurn = list[list[list[Any]]]
"""By group, episode and turn: a number, a number for each sampled token, or `None` to leave the turn out."""
Values = Sequence[Sequence[Sequence[Floats]]]
"""By group, episode and turn: the critic's `HEADS` outputs just before each sampled token."""
Counterfactuals = Mapping[str, Sequence[Episode]]
"""By the id of the episode that they vary."""

HEADS = 3
TOKEN_REWARDS = "token_rewards"
"""In a turn's extras, the share of its reward that falls on each token. The rest falls on the last."""

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Estimate:
    """What an estimator gives if it also trains a critic."""

    advantages: ByTurn
    targets: ByTurn | None = None
    """Shaped like the critic's values, with NaN where it is not trained."""


@dataclass(frozen=True, slots=True, eq=False)
class Trajectory:
    """One seat in one episode."""

    episode: Episode
    seat: str
    place: tuple[int, int]
    """The numbers of its group, and of its episode there."""
    indices: list[int]
    turns: list[Turn]

    @property
    def total(self) -> float:
        """The undiscounted return."""
        return self.episode.seats[self.seat].reward

    @property
    def rewards(self) -> list[float]:
        return [turn.reward for turn in self.turns]

    def penalties(self, size: float) -> Floats:
        return np.array([0.0 if turn.valid else size for turn in self.turns])

    def pick(self, nested: Sequence[Sequence[Sequence[Item]]]) -> list[Item]:
        """Take this seat's entries out of what is listed by group, episode and turn."""
        group, episode = self.place
        return [nested[group][episode][index] for index in self.indices]


def peers_of(groups: Groups) -> list[list[Trajectory]]:
    """Give the sets of trajectories that are compared: those of one learning seat in one group."""
    peers: dict[tuple[int, str], list[Trajectory]] = {}
    for number, group in enumerate(groups):
        for place, episode in enumerate(group):
            for seat in episode.leads:
                indices = [index for index, turn in enumerate(episode.turns) if turn.seat == seat]
                turns = [episode.turns[index] for index in indices]
                trajectory = Trajectory(episode, seat, (number, place), indices, turns)
                peers.setdefault((number, seat), []).append(trajectory)
    return list(peers.values())


def trajectories_of(groups: Groups) -> list[Trajectory]:
    return [trajectory for peers in peers_of(groups) for trajectory in peers]


def by_turn(groups: Groups, values: Iterable[tuple[Trajectory, Any]]) -> ByTurn:
    """Lay out each trajectory's values, which are one number or an entry for each of its turns."""
    nested: ByTurn = [[[None] * len(episode.turns) for episode in group] for group in groups]
    for trajectory, given in values:
        group, episode = trajectory.place
        entries = given.tolist() if isinstance(given, np.ndarray | np.generic) else given
        entries = entries if isinstance(entries, list) else [entries] * len(trajectory.indices)
        for index, entry in zip(trajectory.indices, entries, strict=True):
            nested[group][episode][index] = entry
    return nested


def token_rewards(turn: Turn) -> Floats:
    """Spread a turn's reward over its tokens. A turn that was recorded without ids counts as one token."""
    count = len(turn.tokens.sampled) if turn.tokens else 1
    rewards = np.array(turn.extras.get(TOKEN_REWARDS, np.zeros(count)), dtype=np.float64)
    rewards[-1] += turn.reward - rewards.sum()
    return rewards
