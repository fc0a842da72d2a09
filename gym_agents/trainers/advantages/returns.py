"""Estimators that normalise returns over the whole batch, with no critic."""

from collections.abc import Sequence

import numpy as np

from gym_agents.trainers.advantages.normalising import (
    Floats,
    Singleton,
    discounted,
    joined,
    split_like,
    standardise,
    whiten,
)
from gym_agents.trainers.advantages.trajectories import (
    ByTurn,
    Groups,
    Trajectory,
    by_turn,
    peers_of,
    token_rewards,
    trajectories_of,
)
from gym_agents.trainers.settings import Share


def rebn(groups: Groups, *, gamma: Share = 1.0) -> ByTurn:
    """A = (G - mean) / (std + 1e-9) over all turns of the batch. Liu et al. (2025), arXiv:2510.01051."""
    trajectories = trajectories_of(groups)
    returns = [discounted(each.rewards, gamma) for each in trajectories]
    values = split_like(standardise(joined(returns), ddof=0, eps=1e-9), returns)
    return by_turn(groups, zip(trajectories, values, strict=True))


def reinforce_pp(groups: Groups, *, gamma: Share = 1.0, reset_each_turn: bool = False) -> ByTurn:
    """A = each token's return-to-go, whitened over the batch's tokens. Hu (2025), arXiv:2501.03262.

    With `reset_each_turn`, as in verl, a reward never reaches the turns before its own.
    """
    trajectories = trajectories_of(groups)
    returns = [token_returns(each, gamma, reset_each_turn) for each in trajectories]
    return whitened_by_token(groups, trajectories, returns)


def reinforce_pp_baseline(groups: Groups, *, singleton: Singleton = "zero") -> ByTurn:
    """A = R - the group's mean, copied to each token and whitened over the batch's tokens."""
    trajectories, values = [], []
    for peers in peers_of(groups):
        centred = standardise([each.total for each in peers], std=False, singleton=singleton)
        trajectories += peers
        for each, value in zip(peers, centred, strict=True):
            values.append([np.full(len(token_rewards(turn)), value) for turn in each.turns])
    return whitened_by_token(groups, trajectories, values)


def token_returns(trajectory: Trajectory, gamma: float, reset_each_turn: bool = False) -> list[Floats]:
    """Give the return-to-go of each token, turn by turn. Observations use up no discount."""
    rewards = [token_rewards(turn) for turn in trajectory.turns]
    if reset_each_turn:
        return [discounted(each, gamma) for each in rewards]
    return split_like(discounted(joined(rewards), gamma), rewards)


def whitened_by_token(
    groups: Groups, trajectories: Sequence[Trajectory], values: Sequence[Sequence[Floats]]
) -> ByTurn:
    turns = [turn for each in values for turn in each]
    whitened = iter(split_like(whiten(joined(turns)), turns))
    nested = [[next(whitened).tolist() for _ in each] for each in values]
    return by_turn(groups, zip(trajectories, nested, strict=True))
