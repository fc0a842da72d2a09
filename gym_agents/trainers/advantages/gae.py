"""Estimators that use a critic. The value after the last turn is 0, also where a limit cut the episode."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import NonNegativeFloat

from gym_agents.trainers.advantages.normalising import (
    Floats,
    discounted,
    joined,
    label,
    split_like,
    standardise,
    standardise_within,
)
from gym_agents.trainers.advantages.returns import whitened_by_token
from gym_agents.trainers.advantages.trajectories import (
    Estimate,
    Groups,
    Trajectory,
    Values,
    by_turn,
    token_rewards,
    trajectories_of,
)
from gym_agents.trainers.settings import Share


def gae(rewards: Sequence[float] | Floats, values: Floats, gamma: float, lam: float) -> Floats:
    """A[t] = r[t] + gamma V[t + 1] - V[t] + gamma lam A[t + 1]. Schulman et al. (2016), arXiv:1506.02438."""
    following = np.append(values, 0.0)[1:]
    return discounted(np.asarray(rewards) + gamma * following - values, gamma * lam)


def token_gae(groups: Groups, values: Values, *, gamma: Share = 1.0, lam: Share = 1.0) -> Estimate:
    """GAE over sampled tokens, whitened over the batch. Observations use up no discount."""
    trajectories = trajectories_of(groups)
    advantages, targets = [], []
    for each in trajectories:
        own = each.pick(values)
        old = joined(turn[:, 0] for turn in own)
        raw = gae(joined(map(token_rewards, each.turns)), old, gamma, lam)
        advantages.append(split_like(raw, own))
        blanks = [np.full_like(turn, np.nan) for turn in own]
        for blank, target in zip(blanks, split_like(raw + old, own), strict=True):
            blank[:, 0] = target
        targets.append((each, blanks))
    return Estimate(whitened_by_token(groups, trajectories, advantages), by_turn(groups, targets))


def turn_gae(groups: Groups, values: Values, *, gamma: Share = 1.0, lam: Share = 1.0) -> Estimate:
    """GAE over turns, each valued before its first token, and standardised over the batch. StepPO (2026)."""
    trajectories = trajectories_of(groups)
    raw = [gae(each.rewards, _before_turns(each, values), gamma, lam) for each in trajectories]
    return _estimate(groups, values, trajectories, standardise(joined(raw), eps=1e-8), {0: raw})


def maac(groups: Groups, values: Values, *, gamma: Share = 0.9, lam: Share = 0.0) -> Estimate:
    """A = r + gamma V' - V, standardised among one seat's turns of the same number. Liu et al. (2026)."""
    trajectories = trajectories_of(groups)
    raw = [gae(each.rewards, _before_turns(each, values), gamma, lam) for each in trajectories]
    alike = label((each.seat, number) for each in trajectories for number in range(len(each.turns)))
    return _estimate(groups, values, trajectories, standardise_within(joined(raw), alike, ddof=0), {0: raw})


def duca(
    groups: Groups,
    values: Values,
    *,
    episode_parts: tuple[str, ...] = ("task",),
    turn_weight: NonNegativeFloat = 1.0,
    episode_weight: NonNegativeFloat = 1.0,
    gamma: Share = 0.99,
    lam: Share = 0.95,
) -> Estimate:
    """A = turn_weight z(A_turn) + episode_weight z(A_episode), each with a value head and a GAE of its own.

    After DuCA (2026). The reward parts in `episode_parts` make up the episode's channel, which is not
    discounted, and all others make up the turns'.
    """
    trajectories = trajectories_of(groups)
    dense, sparse = [], []
    for each in trajectories:
        paid = np.array([sum(turn.rewards.get(part, 0.0) for part in episode_parts) for turn in each.turns])
        dense.append(gae(np.array(each.rewards) - paid, _before_turns(each, values, 0), gamma, lam))
        sparse.append(gae(paid, _before_turns(each, values, 1), 1.0, 1.0))
    turns, episodes = (standardise(joined(channel), ddof=0, eps=1e-8) for channel in (dense, sparse))
    combined = turn_weight * turns + episode_weight * episodes
    return _estimate(groups, values, trajectories, combined, {0: dense, 1: sparse})


def _before_turns(trajectory: Trajectory, values: Values, head: int = 0) -> Floats:
    return np.array([turn[0, head] for turn in trajectory.pick(values)])


def _estimate(
    groups: Groups,
    values: Values,
    trajectories: Sequence[Trajectory],
    advantages: Floats,
    raw_by_head: Mapping[int, Sequence[Floats]],
) -> Estimate:
    """Each head's target is its advantage before normalising, plus its value, at the turn's first token."""
    targets = []
    for number, each in enumerate(trajectories):
        own = each.pick(values)
        blanks = [np.full_like(turn, np.nan) for turn in own]
        for head, raw in raw_by_head.items():
            for blank, turn, advantage in zip(blanks, own, raw[number], strict=True):
                blank[0, head] = advantage + turn[0, head]
        targets.append((each, blanks))
    parts = split_like(advantages, [each.turns for each in trajectories])
    return Estimate(by_turn(groups, zip(trajectories, parts, strict=True)), by_turn(groups, targets))
