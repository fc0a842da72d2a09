"""Estimators for episodes that were forked from each other."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np

from gym_agents.core.episode import Episode
from gym_agents.trainers.advantages.normalising import Singleton, difference, label, standardise
from gym_agents.trainers.advantages.trajectories import (
    ByTurn,
    Counterfactuals,
    Groups,
    Trajectory,
    by_turn,
    peers_of,
    trajectories_of,
)


def tree_grpo(groups: Groups, *, singleton: Singleton = "zero") -> ByTurn:
    """A = z(R; the leaves of its tree) + z(R; all the task's leaves). Ji et al. (2025), arXiv:2509.21240."""
    pairs: list[tuple[Trajectory, float]] = []
    for peers in peers_of(groups):
        episodes = {each.episode.id: each.episode for each in peers}
        returns = np.array([each.total for each in peers])
        trees = label(_root_of(each.episode, episodes) for each in peers)
        values = standardise(returns, singleton=singleton).copy()
        for tree in set(trees.tolist()):
            values[trees == tree] += standardise(returns[trees == tree], singleton=singleton)
        pairs += zip(peers, values, strict=True)
    return by_turn(groups, pairs)


def retry(groups: Groups) -> ByTurn:
    """First attempts get GRPO's advantage among themselves, and a retry gets z(R; its fellows and parent).

    The turns that a retry shares with its parent are left out, since they made no difference.
    """
    pairs: list[tuple[Trajectory, Any]] = []
    for peers in peers_of(groups):
        forks: dict[tuple[str | None, int | None], list[Trajectory]] = {}
        for each in peers:
            forks.setdefault((each.episode.parent, each.episode.branch_turn), []).append(each)
        for (parent, branch), fellows in forks.items():
            compared = [*fellows, *(each for each in peers if each.episode.id == parent)]
            for each, value in zip(fellows, standardise([one.total for one in compared]), strict=False):
                pairs.append((each, [value if index >= (branch or 0) else None for index in each.indices]))
    return by_turn(groups, pairs)


def counterfactual(groups: Groups, counterfactuals: Counterfactuals) -> ByTurn:
    """A[t] = R - the mean return with that one move drawn again. Turns that were not varied are left out."""
    pairs = []
    for each in trajectories_of(groups):
        by_step: dict[int, list[float]] = {}
        for other in counterfactuals.get(each.episode.id, ()):
            if other.changed_seat == each.seat:
                step = each.episode.turns[other.branch_turn or 0].step
                by_step.setdefault(step, []).append(other.seats[each.seat].reward)
        gains = {
            step: fmean(difference(each.total, one) for one in returns) for step, returns in by_step.items()
        }
        pairs.append((each, [gains.get(turn.step) for turn in each.turns]))
    return by_turn(groups, pairs)


def _root_of(episode: Episode, episodes: Mapping[str, Episode]) -> str:
    while episode.parent and episode.parent in episodes:
        episode = episodes[episode.parent]
    return episode.parent or episode.id
