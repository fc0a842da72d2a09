"""`train`: checks a recipe and hands it to its trainer."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, require_extra
from gym_agents.core.executor import executing, require_executor
from gym_agents.core.files import read_versioned
from gym_agents.core.importing import load
from gym_agents.core.outputs import begun_with
from gym_agents.rollout.run_folder import MANIFEST, RUN_FORMAT, leftovers_of
from gym_agents.trainers.coaching.fit import require_coaching
from gym_agents.trainers.demonstrations import StoredRun
from gym_agents.trainers.plans import require_plan
from gym_agents.trainers.prompting import require_prompt
from gym_agents.trainers.protocol import Assignment, Trainer
from gym_agents.trainers.recipe import Recipe, load_recipe
from gym_agents.trainers.rewards.fit import require_terms
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.stages import Imitation
from gym_agents.trainers.watch.held_out import benchmark_of

# Each trainer's class, the extra that it needs, and that extra's modules.
_TRAINERS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "local": ("local.trainer:LocalTrainer", "train", ("torch", "transformers", "peft")),
    "trl": ("trl.trainer:TrlTrainer", "trl", ("trl",)),
    "verl": ("verl.trainer:VerlTrainer", "parquet", ("pyarrow",)),
    "skyrl": ("skyrl.trainer:SkyrlTrainer", "skyrl", ("pyarrow",)),
}
_NO_UPDATE = (
    "Note: the stage %s made no update, so its checkpoint is the model that it began with. "
    "If its steps had no signal, imitate for longer first, choose easier tasks, or play larger groups."
)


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
    files: list[str] = field(default_factory=list)
    """What a dry run wrote for another trainer."""


def train(
    recipe: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    overrides: Sequence[str] = (),
    dry_run: bool = False,
    executor: str = "local",
    progress: bool = False,
) -> TrainResult:
    """Train as a recipe says, on the train split. The same call with the same `out` resumes.

    A dry run checks the recipe, the environment and the model's name. It writes only what another
    library would be given. With `executor="ray"`, the environments run on an existing Ray cluster.
    """
    loaded, folder = load_recipe(recipe, overrides), Path(out)
    require_executor(executor)
    if executor != "local" and loaded.trainer != "local":
        raise InputError(f"The {loaded.trainer} trainer places its own work. Leave out the executor.")
    schedule = Schedule.of(loaded)
    require_prompt(loaded)
    require_coaching(schedule)
    stored = {}
    for name, stage in loaded.stages.items():
        require_plan(stage)
        require_terms(stage, loaded.prompt)
        if isinstance(stage, Imitation) and stage.run:
            stored[name] = StoredRun(loaded, stage)
        for venue in schedule.venues[name] if loaded.evaluation else ():
            benchmark_of(loaded, venue)
    files = schedule.fingerprint + "".join(run.fingerprint for run in stored.values())
    settings = _as_begun(folder, {"kind": "train", **loaded.identity(), "task_files": files})
    begun_with(folder, MANIFEST, RUN_FORMAT, settings, leftovers_of)
    target, extra, modules = _TRAINERS[loaded.trainer]
    require_extra(extra, *modules)
    trainer: Trainer = load(f"gym_agents.trainers.{target}")(Assignment(schedule, folder, settings, stored))
    if dry_run:
        return TrainResult(str(out), loaded.model_dump(mode="json"), files=list(map(str, trainer.dry_run())))
    with executing(executor, loaded.concurrency):
        metrics = trainer.run(progress=progress)
    for name in loaded.stages:
        if all(row.get("trained_groups") == 0 for row in metrics if row["stage"] == name):
            logging.getLogger(__name__).warning(_NO_UPDATE, name)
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


def _as_begun(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """Give a run's own record of the same settings. One from an earlier release lacks the newer keys."""
    if not (folder / MANIFEST).exists():
        return settings
    try:
        begun: dict[str, Any] = read_versioned(folder / MANIFEST, RUN_FORMAT)["settings"]
        recipe = Recipe.model_validate({key: begun[key] for key in begun.keys() & Recipe.model_fields.keys()})
    except (ValueError, LookupError, AttributeError):
        return settings
    return begun if begun | recipe.identity() == settings else settings
