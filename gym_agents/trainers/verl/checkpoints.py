"""Where a run stands, and its last weights in a folder that transformers or peft loads."""

import json
import os
import tempfile
from pathlib import Path

from gym_agents.agents.prompt import save_prompt
from gym_agents.core.files import write_json
from gym_agents.rollout.job import step_of
from gym_agents.rollout.run_folder import EPISODES, METRICS
from gym_agents.trainers.handover import template_of
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.verl.settings import SHARDS


def shards_of(folder: Path, step: int) -> Path:
    return folder / SHARDS / f"global_step_{step}"


def last_saved(folder: Path) -> int:
    """A step's metrics are written after its checkpoint, so only a step that has both counts."""
    recorded = (folder / METRICS).read_bytes().count(b"\n") if (folder / METRICS).exists() else 0
    return next(
        (step for step in range(recorded, 0, -1) if (shards_of(folder, step) / "data.pt").exists()), 0
    )


def forget_episodes_after(folder: Path, step: int) -> None:
    """Later steps are played again. The log is in the order of the steps."""
    kept = 0
    with (folder / EPISODES).open("rb") as file:
        for line in file:
            if line.strip() and step_of(json.loads(line)["group"]) > step:
                break
            kept += len(line)
    os.truncate(folder / EPISODES, kept)


def export(shards: Path, target: Path, recipe: Recipe, base: str) -> None:
    """Join the shards with verl's merger, which rounds them to bfloat16. Write whole or not at all."""
    from verl.model_merger.base_model_merger import ModelMergerConfig
    from verl.model_merger.fsdp_model_merger import FSDPModelMerger

    actor = shards / "actor"
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        model = Path(scratch, "model")
        paths = {"local_dir": actor, "hf_model_config_path": actor / "huggingface", "target_dir": model}
        config = ModelMergerConfig("merge", "fsdp", **{name: str(path) for name, path in paths.items()})
        FSDPModelMerger(config).merge_and_save()
        if recipe.lora:
            model /= "lora_adapter"
            adapter = json.loads((model / "adapter_config.json").read_text("utf-8"))
            write_json(model / "adapter_config.json", adapter | {"base_model_name_or_path": base})
        template_of(recipe, base).tokenizer.save_pretrained(model)
        save_prompt(model, recipe.prompt)
        model.rename(target)
