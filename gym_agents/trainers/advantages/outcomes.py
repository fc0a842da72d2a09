"""Estimators that compare whole episodes of one task. Each seat is compared with itself."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat

from gym_agents.trainers.advantages.normalising import Floats, Singleton, joined, split_like, standardise
from gym_agents.trainers.advantages.trajectories import ByTurn, Groups, Trajectory, by_turn, peers_of

Weighting = Literal["trajectory", "step"]
"""Whether an episode's return enters the mean and deviation once, or once for each of its turns."""


def grpo(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    std: bool = True,
    weighting: Weighting = "trajectory",
    singleton: Singleton = "zero",
) -> ByTurn:
    """A = (R - mean) / (std + 1e-6) over the group's returns. Shao et al. (2024), arXiv:2402.03300."""

    def normalise(scores: Floats) -> Floats:
        return standardise(scores, std=std, singleton=singleton)

    return _compare(groups, normalise, weighting, invalid_penalty)


def dr_grpo(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    weighting: Weighting = "trajectory",
    singleton: Singleton = "zero",
) -> ByTurn:
    """A = R - mean. Dr. GRPO, from Liu et al. (2025), arXiv:2503.20783."""
    return grpo(groups, invalid_penalty, std=False, weighting=weighting, singleton=singleton)


def rloo(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    weighting: Weighting = "trajectory",
    singleton: Singleton = "zero",
    threshold: NonNegativeFloat = 0.0,
) -> ByTurn:
    """A = R - the mean of the other returns. Ahmadian et al. (2024), arXiv:2402.14740.

    LOOP (Chen et al. 2025, arXiv:2502.01600) drops the episodes with |A| below a `threshold`.
    """

    def leave_one_out(scores: Floats) -> Floats:
        values = standardise(scores, std=False, singleton=singleton) * len(scores) / max(len(scores) - 1, 1)
        return np.where(abs(values) < threshold, 0.0, values)

    return _compare(groups, leave_one_out, weighting, invalid_penalty)


def episode_part(
    peers: Sequence[Trajectory],
    normalise: Callable[[Floats], Floats],
    weighting: Weighting,
    invalid_penalty: float,
) -> list[Floats]:
    """Normalise returns, and give a value for each turn. An invalid turn's copy of the return is lowered."""
    penalties = [each.penalties(invalid_penalty) for each in peers]
    if weighting == "step":
        copies = [each.total - own for each, own in zip(peers, penalties, strict=True)]
        return split_like(normalise(joined(copies)), copies)
    scores = [
        each.total - (own.mean() if len(own) else 0) for each, own in zip(peers, penalties, strict=True)
    ]
    values = normalise(np.array(scores))
    return [np.full(len(each.turns), value) for each, value in zip(peers, values, strict=True)]


def _compare(
    groups: Groups, normalise: Callable[[Floats], Floats], weighting: Weighting, invalid_penalty: float
) -> ByTurn:
    return by_turn(
        groups,
        (
            pair
            for peers in peers_of(groups)
            for pair in zip(peers, episode_part(peers, normalise, weighting, invalid_penalty), strict=True)
        ),
    )
