"""Which recipes verl can honour."""

from collections.abc import Iterator

from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import last_stage, require_one_stage, single_stage_faults
from gym_agents.trainers.refusing import refuse_any, refuse_the_rest
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.stages import Reinforcement

_RECIPE_KEYS = "prompt.history evaluation"
_STAGE_KEYS = """horizon rollout reward_scale invalid_penalty filter shuffle_rewards critic.learning_rate
    critic.clip critic.warmup loss.ratio loss.entropy loss.kl.weight loss.kl.form"""
_SEVERAL_HEADS = ("duca", "hae")


def require_honoured(schedule: Schedule) -> None:
    recipe = schedule.recipe
    name, stage = last_stage(recipe)
    refuse_the_rest(recipe, [name], _RECIPE_KEYS, _STAGE_KEYS)
    refuse_any(recipe, _faults(schedule, name, stage))
    require_one_stage(recipe)


def _faults(schedule: Schedule, name: str, stage: Reinforcement) -> Iterator[str]:
    recipe, loss = schedule.recipe, stage.loss
    if own_weights := ", ".join(filter(policy_of, schedule.players(name))):
        yield f"seats with weights of their own ({own_weights}), since verl holds one policy"
    if stage.estimator.name in _SEVERAL_HEADS:
        yield f"{stage.estimator.name}, which needs several value heads where verl has one"
    if stage.critic and (recipe.lora or not recipe.bf16):
        yield "a critic with LoRA or in float32 (set `lora: null` and `bf16: true`)"
    if loss.aggregation == "token-sum-norm":
        yield "loss.aggregation: token-sum-norm"
    if loss.ratio == "sequence" and loss.dual_clip:
        yield "a sequence ratio with a dual clip (set loss.dual_clip to null)"
    if recipe.lora and recipe.lora.alpha_in_use % 1:
        yield "a lora.alpha that is not a whole number"
    yield from single_stage_faults(schedule)
