"""What the adapters share: the stage, the settings and the files that a library is handed."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_agents.core.episode import Task
from gym_agents.core.errors import InputError
from gym_agents.core.files import atomic_file
from gym_agents.rollout.job import Job
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.stages import Reinforcement

if TYPE_CHECKING:
    from gym_agents.models.template import ChatTemplate

DRY_RUN = ".dry-run"
"""The folder's name has a dot, so that the run itself can still begin beside it."""
VLLM_COLDEST = 0.01
"""vLLM raises a lower temperature to this, so the trainer would not score the policy that sampled."""


def last_stage(recipe: Recipe) -> tuple[str, Reinforcement]:
    """Give the stage of a trainer that runs only one."""
    *_, (name, stage) = recipe.stages.items()
    if not isinstance(stage, Reinforcement):
        raise InputError(
            f"The {recipe.trainer} trainer runs one RL stage, and the last stage, {name}, is not one. "
            "Run it with `trainer: local`."
        )
    return name, stage


def require_one_stage(recipe: Recipe) -> None:
    """Refuse earlier stages, with the commands that run them first. Check the last stage before this."""
    *earlier, last = recipe.stages
    if not earlier:
        return
    model = f"runs/start/checkpoints/{earlier[-1]}"
    first = ["trainer=local", "trainer_options={}", _only(recipe, earlier), "--out", "runs/start"]
    commands = [["train", "RECIPE", *first]]
    if recipe.lora:
        commands.append(["merge", model, "--out", "runs/start-merged"])
        model = "runs/start-merged"
    rest = [f"trainer={recipe.trainer}", f"model={model}", _only(recipe, [last]), "--out", f"runs/{last}"]
    commands.append(["train", "RECIPE", *rest])
    raise InputError(
        f"The {recipe.trainer} trainer runs one RL stage, so run {', '.join(earlier)} on the local trainer "
        "first. RECIPE is your file and its overrides, and all but the last command need the `train` extra:"
        + "".join(f"\n  gym-agents {shlex.join(command)}" for command in commands)
    )


def single_stage_faults(schedule: Schedule) -> Iterator[str]:
    """Give what neither verl nor SkyRL can do, since both sample in vLLM on GPUs that Ray gives them."""
    recipe = schedule.recipe
    name, stage = last_stage(recipe)
    if any(player.startswith("hf:") for player in schedule.players(name)):
        yield "an hf: seat (serve that model, and seat it as vllm: or openai:)"
    if recipe.device not in ("auto", "cuda"):
        yield f"device {recipe.device}, since Ray gives it its GPUs"
    if stage.temperature < VLLM_COLDEST:
        yield f"a temperature below vLLM's least, {VLLM_COLDEST}"
    if Path(recipe.model, "adapter_config.json").exists():
        yield "a LoRA checkpoint as `model` (merge it first, with `gym-agents merge`)"


def _only(recipe: Recipe, names: Sequence[str]) -> str:
    """Give the override that leaves a recipe with these stages."""
    stages = {name: recipe.stages[name].model_dump(mode="json", exclude_unset=True) for name in names}
    return f"stages={json.dumps(stages, ensure_ascii=False)}"


def model_source(recipe: Recipe) -> str:
    """Give the hub's name, or a folder's path that holds in any process."""
    return str(Path(recipe.model).resolve()) if Path(recipe.model).is_dir() else recipe.model


def template_of(recipe: Recipe, model: str) -> "ChatTemplate":
    """Give the model's template with the recipe's options. One that it never mentions is refused."""
    # verl's dry run works where transformers is not installed.
    from gym_agents.models.files import load_template
    from gym_agents.models.template import ChatTemplate

    plain = load_template(model)
    return ChatTemplate(plain.tokenizer, sorted(plain.stop_ids), template_options=recipe.template_options)


def dotted(options: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Flatten `trainer_options`, whose keys may be nested or dotted."""
    for key, value in options.items():
        if isinstance(value, Mapping):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def refuse_decided(key: str, decided: Sequence[str]) -> None:
    """Refuse a key of `trainer_options` that is one of `decided`, or above or below one."""
    if any(f"{key}.".startswith(f"{each}.") or each.startswith(f"{key}.") for each in decided):
        raise InputError(f"trainer_options: {key} follows from the recipe, so it cannot be set here.")


def job_to_text(job: Job) -> str:
    """A dataset holds a job as JSON, since options differ in type from one row to the next."""
    stored = {"task": asdict(job.task), "group": job.group, "seed": job.seed, "players": dict(job.players)}
    return json.dumps(stored, default=str)


def job_from_text(text: str) -> Job:
    stored = json.loads(text)
    return Job(Task(**stored.pop("task")), **stored)


def make_folder(folder: Path) -> None:
    """Make a folder inside the run's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder.parent} cannot be used as the output folder: {error.strerror}.") from None


def write_parquet(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    import pyarrow
    import pyarrow.parquet

    with atomic_file(path) as file:
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
