"""Estimators for several seats at once."""

from collections import defaultdict
from statistics import fmean
from typing import Literal

from pydantic import NonNegativeFloat

from gym_agents.core.episode import Episode
from gym_agents.core.seating import role_of
from gym_agents.trainers.advantages.normalising import Singleton, difference, joined, split_like, standardise
from gym_agents.trainers.advantages.trajectories import (
    ByTurn,
    Counterfactuals,
    Group,
    Groups,
    Trajectory,
    by_turn,
    peers_of,
    trajectories_of,
)
from gym_agents.trainers.settings import Share

_Move = tuple[str, int]
"""A joint action: the episode that drew it, and its step."""


def dr_mas(
    groups: Groups,
    invalid_penalty: float = 0.0,
    *,
    per: Literal["role", "seat", "team"] = "role",
    singleton: Singleton = "zero",
) -> ByTurn:
    """A = z(R - penalty; all turns that the same role took in the group). Dr. MAS, from Feng et al. (2026).

    The role of `solver_1` is `solver`. With `team`, an episode's turns are averaged, and all share one value.
    """
    sets: dict[tuple[int, str], list[Trajectory]] = defaultdict(list)
    for each in trajectories_of(groups):
        names = {"role": role_of(each.seat) or each.seat, "seat": each.seat, "team": ""}
        sets[each.place[0], names[per]] += [each] if each.turns else []
    pairs: list[tuple[Trajectory, object]] = []
    for members in sets.values():
        scores = [each.total - each.penalties(invalid_penalty) for each in members]
        if per == "team":
            by_episode: dict[str, list[float]] = defaultdict(list)
            for each, own in zip(members, scores, strict=True):
                by_episode[each.episode.id] += own.tolist()
            values = standardise(list(map(fmean, by_episode.values())), singleton=singleton)
            value_of = dict(zip(by_episode, values, strict=True))
            pairs += [(each, value_of[each.episode.id]) for each in members]
        else:
            values = standardise(joined(scores), singleton=singleton)
            pairs += zip(members, split_like(values, scores), strict=True)
    return by_turn(groups, pairs)


def marginal(groups: Groups, counterfactuals: Counterfactuals, *, weight: NonNegativeFloat = 1.0) -> ByTurn:
    """A = z(R) + weight z(R - R without the seat), within the group, where R is the team's return."""
    pairs: list[tuple[Trajectory, float]] = []
    for peers in peers_of(groups):
        gains = {
            number: difference(each.episode.reward, other.reward)
            for number, each in enumerate(peers)
            for other in counterfactuals.get(each.episode.id, ())
            if other.changed_seat == each.seat
        }
        values = standardise([each.episode.reward for each in peers])
        values[list(gains)] += weight * standardise(list(gains.values()))
        pairs += zip(peers, values, strict=True)
    return by_turn(groups, pairs)


def magrpo(groups: Groups, *, gamma: Share = 1.0) -> ByTurn:
    """A = (Q - mean) / max(std, 1e-6) among the joint actions tried in one state, for every seat.

    MAGRPO, from Liu et al. (2025), arXiv:2508.04652. Q = the team's reward + gamma mean(Q of the next state).
    A joint action with no sibling keeps the value of the one before it. So without branches, every turn has
    the group advantage of the team's return.
    """
    by_group = [_joint_advantages(group, gamma) for group in groups]
    return by_turn(
        groups,
        (
            (each, [by_group[each.place[0]].get((each.episode.id, turn.step)) for turn in each.turns])
            for each in trajectories_of(groups)
        ),
    )


def _joint_advantages(group: Group, gamma: float) -> dict[_Move, float]:
    episodes = {episode.id: episode for episode in group}
    rewards: dict[_Move, float] = {}
    following: dict[_Move | None, list[_Move]] = defaultdict(list)
    for episode in sorted(group, key=lambda each: each.branch_turn or 0):
        path = _path(episode, episodes)
        own, leads = {move: 0.0 for move in path if move not in rewards}, episode.leads
        for turn in episode.turns:
            if (episode.id, turn.step) in own and turn.seat in leads:
                own[episode.id, turn.step] += turn.reward / len(leads)
        rewards |= own
        for before, move in zip([None, *path], path, strict=False):
            following[before] += [move] if move in own else []
        if own:
            # A seat's last pay may be booked on a turn before the branch. The path must sum to the return.
            rewards[path[-1]] += episode.reward - sum(rewards[move] for move in path)
    q: dict[_Move, float] = {}
    for move in sorted(rewards, key=lambda move: -move[1]):
        q[move] = rewards[move] + gamma * fmean([q[each] for each in following.get(move, ())] or [0.0])
    advantages: dict[_Move, float] = {}
    for before in sorted(following, key=lambda move: move[1] if move else -1):
        siblings = following[before]
        if len(siblings) == 1 and before:
            advantages[siblings[0]] = advantages[before]
        elif siblings:
            centred = standardise([q[move] for move in siblings], std=False)
            advantages |= zip(siblings, (centred / max(float(centred.std()), 1e-6)).tolist(), strict=True)
    return advantages


def _path(episode: Episode, episodes: dict[str, Episode]) -> list[_Move]:
    """List an episode's joint actions, each under the episode that drew it."""
    parent = episodes.get(episode.parent or "")
    shared = len({turn.step for turn in episode.turns[: episode.branch_turn]}) if parent else 0
    steps = sorted({turn.step for turn in episode.turns})
    inherited = _path(parent, episodes)[:shared] if parent else []
    return [*inherited, *((episode.id, step) for step in steps[shared:])]
