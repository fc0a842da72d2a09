"""How an adapter refuses what its library cannot honour."""

from collections.abc import Collection, Iterable, Iterator

import pydantic

from gym_agents.core.errors import InputError
from gym_agents.trainers.recipe import Recipe

# What every adapter honours.
_RECIPE_KEYS = """trainer trainer_options env env_options mix seats model seed lora max_tokens stages
    prompt.system prompt.template prompt.choices template_options device bf16 gradient_checkpointing
    micro_batch_tokens prefix_tree concurrency checkpoint_every"""
_STAGE_KEYS = """method steps tasks learning_rate max_grad_norm weight_decay updates epochs env env_options
    mix seats group_size temperature advantage overflow loss.clip_low loss.clip_high loss.dual_clip
    loss.aggregation loss.length loss.tis"""


def refuse_the_rest(recipe: Recipe, stages: Iterable[str], recipe_keys: str, stage_keys: str) -> None:
    """Refuse any setting that is off its default, unless it or a section above it is honoured.

    The keys, parted by spaces, are those that this adapter honours beyond the common ones. So a new setting
    is refused by every adapter until that adapter is taught it.
    """
    of_recipe = {*_RECIPE_KEYS.split(), *recipe_keys.split()}
    of_stage = {*_STAGE_KEYS.split(), *stage_keys.split()}
    refused = list(_set_keys(recipe, "", of_recipe))
    for name in stages:
        refused += [f"stages.{name}.{key}" for key in _set_keys(recipe.stages[name], "", of_stage)]
    refuse_any(recipe, refused)


def refuse_any(recipe: Recipe, faults: Iterable[str]) -> None:
    for fault in faults:
        raise InputError(
            f"The {recipe.trainer} trainer cannot honour {fault}. Change it, or use `trainer: local`."
        )


def _set_keys(section: pydantic.BaseModel, prefix: str, honoured: Collection[str]) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        value, key = getattr(section, name), prefix + name
        if key in honoured or value == field.get_default(call_default_factory=True):
            continue
        if isinstance(value, pydantic.BaseModel) and any(each.startswith(f"{key}.") for each in honoured):
            yield from _set_keys(value, f"{key}.", honoured)
        else:
            yield key
