"""A recipe: what to train, on what, in which stages. See docs/training.md."""

import copy
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pydantic
import yaml
from pydantic import Field, NonNegativeFloat, PositiveFloat

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text
from gym_agents.core.schema import Strict, parse_assignment, parse_yaml, tagged, validate

Count = Annotated[int, Field(gt=0, strict=True)]


class Lora(Strict):
    rank: Count = 16
    alpha: PositiveFloat | None = None
    """Twice the rank by default."""
    target_modules: Literal["all-linear"] | tuple[str, ...] = "all-linear"


class _Stage(Strict):
    steps: Count
    tasks: Count = 8
    """How many new tasks each step takes."""
    learning_rate: PositiveFloat
    schedule: Literal["constant", "linear"] = "constant"
    """`linear` lowers the rate towards zero over the stage."""
    max_grad_norm: PositiveFloat = 1.0
    weight_decay: NonNegativeFloat = 0.0


class Imitation(_Stage):
    method: Literal["imitation"] = "imitation"


class Grpo(_Stage):
    method: Literal["grpo"] = "grpo"
    group_size: Annotated[int, Field(ge=2, strict=True)] = 8
    temperature: PositiveFloat = 1.0
    clip: PositiveFloat = 0.2
    updates: Count = 1
    """How many optimiser steps share out each step's groups."""


if TYPE_CHECKING:
    Stage = Imitation | Grpo
else:
    Stage = tagged("method", imitation=Imitation, grpo=Grpo)

StageName = Annotated[str, pydantic.StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Recipe(Strict):
    trainer: Literal["local"] = "local"
    env: str
    env_options: dict[str, Any] = Field(default_factory=dict)
    model: Annotated[str, pydantic.AfterValidator(os.path.expanduser)]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    lora: Lora | None = Lora()
    """`null` trains all weights."""
    max_tokens: Count = 256
    stages: dict[StageName, Stage] = Field(min_length=1)
    """Run in the order written. A stage named after a method needs no `method`."""

    device: str = "auto"
    bf16: bool = False
    gradient_checkpointing: bool = False
    micro_batch_tokens: Count = 1536
    prefix_tree: bool = True
    concurrency: Count = 128
    checkpoint_every: Count = 1

    @pydantic.field_validator("stages", mode="before")
    @classmethod
    def _method_from_name(cls, stages: Any) -> Any:
        if not isinstance(stages, dict):
            return stages
        return {
            name: {"method": name, **each} if isinstance(each, dict) else each
            for name, each in stages.items()
        }

    def identity(self) -> dict[str, Any]:
        """Give the settings that a resumed run must repeat. Those for speed and memory may change."""
        free = {
            "device",
            "gradient_checkpointing",
            "micro_batch_tokens",
            "prefix_tree",
            "concurrency",
            "checkpoint_every",
        }
        return self.model_dump(mode="json", exclude=free) | {"stage_order": list(self.stages)}


def load_recipe(source: str | os.PathLike[str] | Mapping[str, Any], overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe from a YAML file or a mapping, and apply overrides such as `stages.grpo.steps=5`."""
    if isinstance(source, Mapping):
        name, data = "The recipe", copy.deepcopy(dict(source))
    else:
        name, data = str(source), parse_yaml(read_text(Path(source)), source)
    if not isinstance(data, dict):
        raise InputError(f"{name} must hold keys and values, such as `env: ToolWorld-v0`.")
    for override in overrides:
        key, value = parse_assignment(override)
        *path, last = key.split(".")
        section = data
        for part in path:
            if section.get(part) is None:
                section[part] = {}
            section = section[part]
            if not isinstance(section, dict):
                raise InputError(f"{override}: {part} holds a value, not further keys.")
        section[last] = value
    return validate(Recipe, data, name)


def recipe_yaml(recipe: Recipe) -> str:
    """Write a recipe out in full, with its defaults."""
    return yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
