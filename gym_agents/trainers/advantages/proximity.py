"""ProxMO: turns are compared with all others, in proportion to how alike their observations are."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from gym_agents.trainers.advantages.anchors import step_returns
from gym_agents.trainers.advantages.normalising import (
    Floats,
    Singleton,
    all_equal,
    joined,
    split_like,
    standardise,
)
from gym_agents.trainers.advantages.trajectories import ByTurn, Groups, Trajectory, by_turn, peers_of
from gym_agents.trainers.settings import Share

_TERM = re.compile(r"\w\w+")
_MOST_TERMS = 1024


def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


_FIVE_PERCENT = 0.05 / (_logistic(1) - 0.5)
"""The `beta` that keeps w between 0.95 and 1.05."""


def proxmo(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    gamma: Share = 0.95,
    omega: NonNegativeFloat = 1.0,
    alpha: PositiveFloat = 4.0,
    beta: NonNegativeFloat = _FIVE_PERCENT,
    temperature: PositiveFloat = 0.1,
    rate: Literal["success", "mean_return"] = "success",
    singleton: Singleton = "zero",
) -> ByTurn:
    """A = w (R - mean) + omega (G - a softmax-weighted mean of the group's G). Fang et al. (2026).

    w stresses a success where the group's `rate` is low, and softens a failure where it is high. The released
    code takes the clipped `mean_return` for that rate, which is right only for rewards of 0 and 1.
    """
    sets = [peers for peers in peers_of(groups) if any(each.turns for each in peers)]
    seen = [[turn.observation for each in peers for turn in each.turns] for peers in sets]
    vectors = _tf_idf([text for texts in seen for text in texts])
    pairs: list[tuple[Trajectory, Floats]] = []
    for peers, own in zip(sets, split_like(vectors, seen), strict=True):
        copies = [each.total - each.penalties(invalid_penalty) for each in peers]
        scores = joined(copies)
        if rate == "success":
            wins = [each.episode.seats[each.seat].success for each in peers]
            won, p = np.repeat(wins, list(map(len, copies))), float(np.mean(wins))
        else:
            won, p = scores > 0.5, float(np.clip(scores.mean(), 0, 1)) if len(scores) > 1 else 0.0
        weights = 1 + beta * (np.where(won, _logistic((1 - p) ** alpha), _logistic(-(p**alpha))) - 0.5)
        whole = weights * standardise(scores, std=False, singleton=singleton)
        steps = _against_neighbours(step_returns(peers, gamma, invalid_penalty), own, temperature)
        pairs += zip(peers, split_like(whole + omega * steps, copies), strict=True)
    return by_turn(groups, pairs)


def _against_neighbours(returns: Floats, vectors: Floats, temperature: float) -> Floats:
    if not vectors.shape[1] or all_equal(returns):
        return np.zeros(len(returns))
    likeness = vectors @ vectors.T / temperature
    weights = np.exp(likeness - likeness.max(1, keepdims=True))
    baselines: Floats = weights @ returns / weights.sum(1)
    return returns - baselines


def _tf_idf(texts: Sequence[str]) -> Floats:
    """Give a unit vector for each text, over the batch's most frequent terms."""
    terms = [_TERM.findall(text.lower()) for text in texts]
    frequency = Counter(term for each in terms for term in each)
    kept = sorted(frequency, key=lambda term: (-frequency[term], term))[:_MOST_TERMS]
    column = {term: index for index, term in enumerate(kept)}
    counts = np.zeros((len(texts), len(kept)))
    for row, each in zip(counts, terms, strict=True):
        np.add.at(row, [column[term] for term in each if term in column], 1)
    counts *= np.log((1 + len(texts)) / (1 + (counts > 0).sum(0))) + 1
    unit: Floats = counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1e-300)
    return unit
