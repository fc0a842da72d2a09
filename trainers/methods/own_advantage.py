"""An estimator gets groups of episodes, and gives a value for each turn of each."""

from collections.abc import Sequence
from statistics import fmean

from gym_agents import Episode


def quick_wins(groups: Sequence[Sequence[Episode]], gamma: float = 0.95) -> list[list[list[float]]]:
    """Compare each return with its group's mean, and credit late turns more than early ones."""
    advantages = []
    for group in groups:
        mean = fmean(episode.reward for episode in group)
        lengths = [(episode.reward - mean, len(episode.turns)) for episode in group]
        advantages.append(
            [[gain * gamma ** (count - 1 - turn) for turn in range(count)] for gain, count in lengths]
        )
    return advantages
