"""Runs an estimator on a stored run, with no model."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from gym_agents.core.episode import Ending, Episode
from gym_agents.core.errors import InputError
from gym_agents.experience.trials import Trial, run_trials
from gym_agents.rollout.job import Job, is_side_job, step_of
from gym_agents.rollout.leftovers import Leftovers
from gym_agents.rollout.players import learners_of
from gym_agents.rollout.run_folder import MANIFEST, read_episodes, read_settings
from gym_agents.trainers.advantages.estimator import Estimator
from gym_agents.trainers.credit import batch_of


def estimate_advantages(
    run: str | os.PathLike[str], advantage: str | Callable[..., Any] | Mapping[str, Any] = "grpo"
) -> dict[str, list[Any]]:
    """Give the advantages of each turn, by episode id. `advantage` is as in a recipe, or a function.

    Each step of a training run is a batch, and a benchmark is one. Rewards are the environment's own. As in
    training, episodes that were lost to an error or overflowed their context are left out, and so are those
    that coaches played. A trial is credited as one episode, and each of its parts gets its own turns' values.
    """
    estimator = Estimator.of(advantage)
    if estimator.takes & {"values", "decode"}:
        raise InputError(f"{estimator.name} needs a critic or a tokenizer, and a stored run has neither.")
    by_step: dict[int, dict[str, Episode]] = defaultdict(dict)
    for episode in read_episodes(run):
        if episode.ending not in (Ending.ERROR, Ending.OVERFLOW) and not is_side_job(episode.group):
            by_step[step_of(episode.group) if episode.group.startswith("step-") else 0][episode.id] = episode
    lengths = _trial_lengths(Path(run).expanduser())
    values: dict[str, list[Any]] = {}
    for step, episodes in by_step.items():
        trials = _trials(episodes, lengths[step]) if step in lengths else {}
        batch = batch_of(map(Trial.joined, trials.values()) if step in lengths else episodes.values())
        result = estimator(batch.groups, counterfactuals=batch.counterfactuals, invalid_penalty=0.0)
        for group, by_episode in zip(batch.groups, result.advantages, strict=True):
            for episode, turns in zip(group, map(iter, by_episode), strict=True):
                for part in trials[episode.id].logged() if trials else [episode]:
                    values[part.id] = list(islice(turns, len(part.turns)))
    return values


def _trial_lengths(run: Path) -> dict[int, int]:
    """Give the most episodes of a trial, for each step that has trials."""
    settings = read_settings(run / MANIFEST)
    stages = [settings["stages"][name] for name in settings.get("stage_order", ())]
    by_step = (stage.get("trials") for stage in stages for _ in range(stage["steps"]))
    return {step: trials["episodes"] for step, trials in enumerate(by_step, 1) if trials}


def _trials(episodes: Mapping[str, Episode], length: int) -> dict[str, Trial]:
    firsts = [Job(each.task, each.group, each.attempt) for each in episodes.values() if not each.parent]
    trials = run_trials(firsts, length, learners_of, Leftovers(episodes.values()).take)
    return {trial.first.id: trial for trial in trials}
