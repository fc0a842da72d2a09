"""Bradley-Terry ratings on the Elo scale, with intervals that take the task as the unit of chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MEAN_RATING = 1000.0
_POINTS = 400 / np.log(10)
_RESAMPLES = 2000
_PRIOR = 0.5
"""Each pair starts with this many wins each way (Jeffreys' prior), so that an unbeaten agent has a rating."""


@dataclass(frozen=True, slots=True)
class Rating:
    value: float
    interval: tuple[float, float]


def rate(wins: NDArray[np.float64]) -> list[Rating]:
    """Rate agents from `wins[task, i, j]`: 1 if i beat j there, 0.5 for a draw, and 0 otherwise.

    P(i beats j) = 1 / (1 + 10^((R_j - R_i) / 400)) (Bradley and Terry, 1952). The 95% intervals come from the
    Bayesian bootstrap (Rubin, 1981) over tasks and the prior, so they keep a width when every task agrees.
    """
    tasks, agents, _ = wins.shape
    others = 1 - np.eye(agents)
    rng = np.random.default_rng(0)
    resampled = np.stack([np.tensordot(rng.exponential(size=tasks), wins, 1) for _ in range(_RESAMPLES)])
    resampled += rng.gamma(_PRIOR, size=resampled.shape) * others
    low, high = np.percentile(_fit(resampled), [2.5, 97.5], axis=0)
    [values] = _fit((wins.sum(axis=0) + _PRIOR * others)[None])
    return [Rating(float(values[i]), (float(low[i]), float(high[i]))) for i in range(agents)]


def _fit(wins: NDArray[np.float64]) -> NDArray[np.float64]:
    """Maximise the likelihood of each table of wins in a batch, by Newton's method with bounded steps."""
    games = wins + wins.transpose(0, 2, 1)
    agents = wins.shape[1]
    strengths = np.zeros(wins.shape[:2])
    for _ in range(100):
        chance = 1 / (1 + np.exp(strengths[:, None, :] - strengths[:, :, None]))
        slope = (wins - games * chance).sum(axis=2)
        weights = games * chance * (1 - chance)
        # Only differences are determined. The ones fix the mean at 0, and the ridge keeps a solution.
        curvature = np.eye(agents) * (weights.sum(axis=2)[:, :, None] + 1e-9) - weights + 1
        step = np.linalg.solve(curvature, slope[:, :, None])[:, :, 0]
        strengths += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        if np.abs(step).max() < 1e-7:
            break
    ratings: NDArray[np.float64] = MEAN_RATING + _POINTS * strengths
    return ratings
