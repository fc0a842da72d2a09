"""Keeps the groups whose returns vary most, since the others add more noise than signal."""

from collections.abc import Sequence

import numpy as np

from gym_agents.trainers.advantages.normalising import all_equal
from gym_agents.trainers.advantages.trajectories import Group
from gym_agents.trainers.settings import Filter

_SLACK = 0.01


def spread(group: Group) -> float:
    """Give the sample deviation of the returns. Of several seats, the one whose returns vary most counts."""
    by_seat: dict[str, list[float]] = {}
    for episode in group:
        for name, seat in episode.leads.items():
            by_seat.setdefault(name, []).append(seat.reward)
    return max((float(np.std(each, ddof=1)) for each in by_seat.values() if not all_equal(each)), default=0.0)


def filtered(groups: Sequence[Group], rule: Filter) -> list[Group]:
    """Apply StarPO-S's `top_fraction`, or RAGEN-2's `top_p` or `min_p`. Ties go to the earlier group."""
    scores = np.array([spread(group) for group in groups])
    ranked = np.argsort(-scores, kind="stable")
    if rule.top_fraction is not None:
        kept = ranked[: max(int(rule.top_fraction * len(groups) + 1e-9), 1)]
    elif rule.top_p is not None:
        ranked = ranked[scores[ranked] > 0]
        before = np.cumsum(scores[ranked]) - scores[ranked]
        kept = ranked if rule.top_p == 1 else ranked[before < rule.top_p * scores.sum() - _SLACK]
    else:
        kept = ranked[scores[ranked] >= (rule.min_p or 0) * scores.max(initial=0)]
    return [groups[index] for index in sorted(kept)]
