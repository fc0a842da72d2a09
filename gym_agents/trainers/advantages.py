"""Advantage estimators: pure functions from groups of episodes to a value for each turn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from gym_agents.core.episode import Episode

Group = Sequence[Episode]


def group_episodes(episodes: Iterable[Episode]) -> list[list[Episode]]:
    """Sort episodes into their groups. One lost to an error is left out, so that it moves no baseline."""
    groups: dict[str, list[Episode]] = defaultdict(list)
    for episode in sorted(episodes, key=lambda episode: (episode.group, episode.attempt)):
        if episode.scored:
            groups[episode.group].append(episode)
    return list(groups.values())


def standardise(values: Sequence[float]) -> list[float]:
    """z = (x - mean) / (std + 1e-6), with the sample deviation. Equal values give exactly 0."""
    array = np.asarray(values, dtype=np.float64)
    if array.max() == array.min():
        return [0.0] * len(values)
    return [float(value) for value in (array - array.mean()) / (array.std(ddof=1) + 1e-6)]


def grpo(groups: Sequence[Group]) -> list[list[list[float]]]:
    """A[i] = z(R[i]; the group's returns), for every turn of episode i, and for each seat on its own.

    GRPO, from Shao et al. (2024), arXiv:2402.03300. The result is indexed by group, episode and turn.
    """
    advantages = []
    for group in groups:
        by_seat = {seat: standardise([each.seats[seat].reward for each in group]) for seat in group[0].seats}
        advantages.append(
            [[by_seat[turn.seat][index] for turn in each.turns] for index, each in enumerate(group)]
        )
    return advantages
