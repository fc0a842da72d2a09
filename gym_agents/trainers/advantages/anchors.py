"""Step-level credit with no critic: turns that saw the same thing are compared with each other."""

import difflib
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt

from gym_agents.trainers.advantages.normalising import (
    Floats,
    Labels,
    Singleton,
    discounted,
    joined,
    label,
    split_like,
    standardise,
    standardise_within,
)
from gym_agents.trainers.advantages.outcomes import Weighting, episode_part
from gym_agents.trainers.advantages.trajectories import ByTurn, Groups, Trajectory, by_turn, peers_of
from gym_agents.trainers.settings import Share

Anchor = Literal["observation", "state"]
"""What makes two turns the same: the text that was seen, or the environment's `state_key`."""

_ZERO = 1e-9


def gigpo(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    gamma: Share = 0.95,
    omega: NonNegativeFloat = 1.0,
    std: bool = True,
    weighting: Weighting = "step",
    anchor: Anchor = "observation",
    similarity: Share | None = None,
    singleton: Singleton = "zero",
) -> ByTurn:
    """A = z(R; the group) + omega z(G; the group's turns with the same anchor).

    GiGPO, from Feng et al. (2025), arXiv:2505.10978. With a `similarity`, anchors need only be alike.
    """
    pairs: list[tuple[Trajectory, Floats]] = []
    for peers in peers_of(groups):
        whole = _episode_level(peers, std, weighting, invalid_penalty, singleton)
        anchors = _anchors(peers, anchor)
        labels = label(anchors) if similarity is None else _clusters(anchors, similarity)
        steps = standardise_within(step_returns(peers, gamma, invalid_penalty), labels, std=std)
        pairs += zip(peers, split_like(joined(whole) + omega * steps, whole), strict=True)
    return by_turn(groups, pairs)


def hgpo(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    gamma: Share = 0.95,
    history: NonNegativeInt = 2,
    alpha: NonNegativeFloat = 1.0,
    std: bool = True,
    episode_level: bool = False,
    anchor: Anchor = "observation",
    singleton: Singleton = "zero",
) -> ByTurn:
    """A = the mean over h = 0 to `history` of z(G; turns with the same last h + 1 anchors).

    HGPO, from He et al. (2026). Depth h has the weight (h + 2)^alpha, and one that gives 0 has none.
    """
    pairs: list[tuple[Trajectory, Floats]] = []
    for peers in peers_of(groups):
        returns, seen = step_returns(peers, gamma, invalid_penalty), label(_anchors(peers, anchor))
        times = joined(np.arange(len(each.turns), dtype=np.float64) for each in peers)
        levels, keys = [], seen
        for depth in range(min(history, int(times.max(initial=0))) + 1):
            # A turn with too short a past gets a key of its own, and so a level of 0.
            earlier = np.where(times >= depth, np.roll(seen, depth), -1 - np.arange(len(seen)))
            keys = label(zip(keys.tolist(), earlier.tolist(), strict=True))
            levels.append(((depth + 2) ** alpha, standardise_within(returns, keys, std=std, ddof=0)))
        if episode_level:
            levels.append((1.0, joined(_episode_level(peers, std, "step", invalid_penalty, singleton))))
        weights = np.array([weight * (abs(level) > _ZERO) for weight, level in levels])
        values = (weights * [level for _, level in levels]).sum(0) / (weights.sum(0) + 1e-6)
        pairs += zip(peers, split_like(values, [each.turns for each in peers]), strict=True)
    return by_turn(groups, pairs)


def step_returns(peers: Sequence[Trajectory], gamma: float, invalid_penalty: float) -> Floats:
    """Give every turn's return-to-go. A penalty comes off after discounting, so it blames no earlier turn."""
    return joined(discounted(each.rewards, gamma) - each.penalties(invalid_penalty) for each in peers)


def _episode_level(
    peers: Sequence[Trajectory], std: bool, weighting: Weighting, invalid_penalty: float, singleton: Singleton
) -> list[Floats]:
    def normalise(scores: Floats) -> Floats:
        return standardise(scores, std=std, singleton=singleton)

    return episode_part(peers, normalise, weighting, invalid_penalty)


def _anchors(peers: Sequence[Trajectory], anchor: Anchor) -> list[str]:
    turns = [turn for each in peers for turn in each.turns]
    return [(anchor == "state" and turn.state_key) or turn.observation for turn in turns]


def _clusters(texts: Sequence[str], threshold: float) -> Labels:
    """Put each text in the first cluster whose first member is like it."""
    firsts: list[difflib.SequenceMatcher[str]] = []
    cluster_of: dict[str, int] = {}
    for text in dict.fromkeys(texts):
        alike = (number for number, first in enumerate(firsts) if _is_like(first, text, threshold))
        cluster_of[text] = next(alike, len(firsts))
        if cluster_of[text] == len(firsts):
            firsts.append(difflib.SequenceMatcher(None, "", text))
    return label(cluster_of[text] for text in texts)


def _is_like(first: "difflib.SequenceMatcher[str]", text: str, threshold: float) -> bool:
    first.set_seq1(text)
    return all(ratio() >= threshold for ratio in (first.real_quick_ratio, first.quick_ratio, first.ratio))
