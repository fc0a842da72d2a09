"""`train`: checks a recipe and hands it to its trainer."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, require_extra
from gym_agents.core.outputs import begun_with
from gym_agents.rollout.run_folder import MANIFEST, RUN_FORMAT
from gym_agents.rollout.survey import survey
from gym_agents.trainers.recipe import load_recipe


@dataclass(frozen=True, slots=True)
class TrainResult:
    """What a training run did."""

    out: str
    recipe: dict[str, Any]
    steps: int = 0
    errors: int = 0
    """How many episodes were lost to errors, and so left out of training."""
    checkpoint: str | None = None
    checkpoints: dict[str, str] = field(default_factory=dict)
    """The model at the end of each stage."""


def train(
    recipe: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    overrides: Sequence[str] = (),
    dry_run: bool = False,
    progress: bool = False,
) -> TrainResult:
    """Train as a recipe says, on the train split. The same call with the same `out` resumes.

    A dry run checks the recipe, the environment and the model's name, and writes nothing.
    """
    loaded, folder = load_recipe(recipe, overrides), Path(out)
    options = dict(loaded.env_options)
    split = options.pop("split", "train")
    if split == "test":
        raise InputError("env_options.split is test, which is held out. Train on train or all.")
    found = survey(loaded.env, options, split)
    methods = {stage.method for stage in loaded.stages.values()}
    if "imitation" in methods and not found.has_oracle:
        raise InputError(f"Imitation needs an oracle, and {loaded.env} has none.")
    if "grpo" in methods and not found.repeatable:
        raise InputError(
            f"GRPO compares attempts at one task, and {loaded.env} does not promise to repeat one."
        )
    settings = {"kind": "train", **loaded.identity(), "task_files": found.fingerprint}
    begun_with(folder, MANIFEST, RUN_FORMAT, settings)
    require_extra("train", "torch", "transformers", "peft")
    from gym_agents.trainers.local.policy import verify_recipe
    from gym_agents.trainers.local.trainer import LocalTrainer

    verify_recipe(loaded)
    if dry_run:
        return TrainResult(str(out), loaded.model_dump(mode="json"))
    metrics = LocalTrainer(loaded, folder, settings, found.num_tasks).run(progress=progress)
    checkpoints = {name: str(folder / "checkpoints" / name) for name in loaded.stages}
    errors = sum(row["errors"] for row in metrics)
    return TrainResult(
        str(out),
        loaded.model_dump(mode="json"),
        len(metrics),
        errors,
        [*checkpoints.values()][-1],
        checkpoints,
    )
