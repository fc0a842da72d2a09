"""Which recipes verl can honour."""

from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.trainers.protocol import refuse_the_rest
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.seating import policy_of
from gym_agents.trainers.stages import Reinforcement

_OF_RECIPE = (
    "trainer trainer_options env env_options mix seats model seed lora max_tokens prompt template_options "
    "evaluation bf16 gradient_checkpointing micro_batch_tokens prefix_tree concurrency checkpoint_every"
)
_OF_STAGE = (
    "method steps tasks learning_rate max_grad_norm weight_decay updates epochs env env_options mix seats "
    "horizon group_size temperature advantage rollout reward_scale invalid_penalty overflow filter "
    "shuffle_rewards critic.learning_rate critic.clip critic.warmup loss.clip_low loss.clip_high "
    "loss.dual_clip loss.ratio loss.aggregation loss.length loss.tis loss.entropy loss.kl.weight loss.kl.form"
)
HONOURED = {*_OF_RECIPE.split(), *(f"stage.{key}" for key in _OF_STAGE.split())}
_SEVERAL_HEADS = ("duca", "hae")


def only_stage(recipe: Recipe) -> tuple[str, Reinforcement]:
    (name, stage), *others = recipe.stages.items()
    if others or not isinstance(stage, Reinforcement):
        raise InputError(
            f"The verl trainer runs one stage of reinforcement, and this has {', '.join(recipe.stages)}. Run "
            "earlier stages with `trainer: local`, and give their checkpoint, merged, as `model`."
        )
    return name, stage


def require_honoured(schedule: Schedule) -> None:
    recipe = schedule.recipe
    name, stage = only_stage(recipe)
    refuse_the_rest(recipe, HONOURED)
    loss, players, estimator = stage.loss, schedule.players(name), stage.estimator.name
    own_weights = ", ".join(filter(policy_of, players))
    faults = {
        f"seats with weights of their own ({own_weights}), since verl holds one policy": own_weights,
        "an hf: seat. Serve that model, and seat it as vllm: or openai:": any(
            player.startswith("hf:") for player in players
        ),
        f"{estimator}, which needs several value heads where verl has one": estimator in _SEVERAL_HEADS,
        "a critic with LoRA or in float32. Set `lora: null` and `bf16: true`": stage.critic
        and (recipe.lora or not recipe.bf16),
        "loss.aggregation: token-sum-norm": loss.aggregation == "token-sum-norm",
        "a sequence ratio with a dual clip. Set loss.dual_clip to null": loss.ratio == "sequence"
        and loss.dual_clip,
        "a lora.alpha that is not a whole number": recipe.lora and (recipe.lora.alpha or 0) % 1,
        "an adapter as `model`. Merge it first, with `gym-agents merge`": Path(
            recipe.model, "adapter_config.json"
        ).exists(),
    }
    for fault in filter(faults.get, faults):
        raise InputError(f"The verl trainer cannot honour {fault}.")
