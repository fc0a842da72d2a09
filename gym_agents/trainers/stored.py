"""Runs an estimator on a stored run, with no model."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from gym_agents.core.episode import Ending, Episode
from gym_agents.core.errors import InputError
from gym_agents.rollout.run_folder import read_episodes
from gym_agents.trainers.advantages.estimator import Estimator
from gym_agents.trainers.credit import batch_of


def estimate_advantages(
    run: str | os.PathLike[str], advantage: str | Callable[..., Any] | Mapping[str, Any] = "grpo"
) -> dict[str, list[Any]]:
    """Give the advantages of each turn, by episode id. `advantage` is as in a recipe, or a function.

    Each step of a training run is a batch, and a benchmark is one. Rewards are the environment's own. As in
    training, episodes that were lost to an error or overflowed their context are left out.
    """
    estimator = Estimator.of(advantage)
    if estimator.takes & {"values", "decode"}:
        raise InputError(f"{estimator.name} needs a critic or a tokenizer, and a stored run has neither.")
    by_step: dict[str, dict[str, Episode]] = defaultdict(dict)
    for episode in read_episodes(run):
        if episode.ending not in (Ending.ERROR, Ending.OVERFLOW):
            step = episode.group.partition("/")[0] if episode.group.startswith("step-") else ""
            by_step[step][episode.id] = episode
    values: dict[str, list[Any]] = {}
    for episodes in by_step.values():
        batch = batch_of(episodes.values())
        result = estimator(batch.groups, counterfactuals=batch.counterfactuals, invalid_penalty=0.0)
        for group, by_episode in zip(batch.groups, result.advantages, strict=True):
            values |= {episode.id: turns for episode, turns in zip(group, by_episode, strict=True)}
    return values
