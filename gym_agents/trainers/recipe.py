"""A recipe: what to train, on what, in which stages. See docs/training.md."""

import copy
import difflib
import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import pydantic
import yaml
from pydantic import Field

from gym_agents.agents.prompt import Prompt
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.files import without_format
from gym_agents.core.schema import Strict, parse_assignment, validate, value_of
from gym_agents.core.yaml_nodes import read_yaml
from gym_agents.trainers.catalog import recipe_path
from gym_agents.trainers.methods import METHODS
from gym_agents.trainers.settings import Count, Evaluation, Lora, Sampler, Source
from gym_agents.trainers.stages import Reinforcement, Stage

RECIPE_FORMAT = 1
StageName = Annotated[str, pydantic.StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Recipe(Strict):
    trainer: Literal["local", "trl", "verl", "skyrl"] = "local"
    trainer_options: dict[str, Any] = Field(default_factory=dict)
    """Settings in the trainer library's own names."""
    env: str = ""
    env_options: dict[str, Any] = Field(default_factory=dict)
    mix: tuple[Source, ...] = ()
    seats: dict[str, str] = Field(default_factory=dict)
    model: Annotated[str, pydantic.AfterValidator(os.path.expanduser)]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    lora: Lora | None = Lora()
    """`null` trains all weights."""
    max_tokens: Count = 256
    prompt: Prompt = Prompt()
    template_options: dict[str, Any] = Field(default_factory=dict)
    stages: dict[StageName, Stage] = Field(min_length=1)
    """Run in the order written. A stage named after a method needs no `method`."""
    evaluation: Evaluation | None = None
    sampler: Sampler | None = None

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
        methods = ["imitation", "rejection", *METHODS]
        for name in stages.keys() - methods:
            is_bare = isinstance(stages[name], dict) and "method" not in stages[name]
            # An override's slip is most likely for a stage that the recipe has.
            for known in (sorted(stages.keys() & methods), methods):
                if is_bare and difflib.get_close_matches(str(name), known):
                    raise ValueError(f"{unknown_name('method', name, known)} If not, add `method`")
        return {
            name: {"method": name, **each} if isinstance(each, dict) else each
            for name, each in stages.items()
        }

    @pydantic.model_validator(mode="after")
    def _each_stage_has_tasks(self) -> Self:
        for name, stage in self.stages.items():
            if (self.env and self.mix) or (stage.env and stage.mix):
                raise ValueError("give env or mix, not both")
            if not (self.env or self.mix or stage.env or stage.mix):
                raise ValueError(f"env: this key is required, or mix, for the stage {name}")
        return self

    def sources(self, stage: Stage) -> tuple[Source, ...]:
        """Give the environments of a stage. Its own options go over those that it inherits."""
        owner = stage if stage.env or stage.mix else self
        over = {} if owner is stage else stage.env_options
        return tuple(
            Source(env=each.env, env_options=owner.env_options | each.env_options | over, weight=each.weight)
            for each in owner.mix or [Source(env=owner.env)]
        )

    def seats_of(self, stage: Stage) -> dict[str, str]:
        return self.seats if stage.seats is None else stage.seats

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
        exclude: dict[str, Any] = dict.fromkeys(free, True) | {
            "sampler": {"base_url"},
            "stages": {"__all__": {"rewards": {"__all__": {"base_url"}}}},
        }
        return self.model_dump(mode="json", exclude=exclude) | {"stage_order": list(self.stages)}


def load_recipe(source: str | os.PathLike[str] | Mapping[str, Any], overrides: Sequence[str] = ()) -> Recipe:
    """Read a YAML file, a built-in recipe or a mapping, and apply overrides such as `stages.grpo.steps=5`."""
    if isinstance(source, Mapping):
        name, node, data = "The recipe", None, copy.deepcopy(dict(source))
    else:
        name, node = str(source), read_yaml(recipe_path(source))
        data = value_of(node, name)
    if not isinstance(data, dict):
        raise InputError(f"{name} must hold keys and values, such as `env: ToolWorld-v0`.")
    for override in overrides:
        key, value = parse_assignment(override)
        *path, last = key.split(".")
        if not path and last in Reinforcement.model_fields.keys() - Recipe.model_fields.keys():
            raise InputError(f"{last} is a key of a stage. Write stages.NAME.{override}")
        section = data
        for part in path:
            if section.get(part) is None:
                section[part] = {}
            if not isinstance(section[part], dict):
                raise InputError(f"{override}: {part} holds a value, not further keys.")
            # A copy, or the override would also reach every alias of this section.
            section[part] = dict(section[part])
            section = section[part]
        section[last] = value
    return validate(Recipe, without_format(data, RECIPE_FORMAT, name), name, None if overrides else node)


def recipe_yaml(recipe: Recipe) -> str:
    """Write a recipe out in full, with its defaults."""
    keys = {"format": RECIPE_FORMAT, **recipe.model_dump(mode="json")}
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True)
