"""Which recipes verl can honour."""

from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import VLLM_COLDEST, last_stage, require_one_stage
from gym_agents.trainers.protocol import refuse_the_rest
from gym_agents.trainers.schedule import Schedule

_OF_RECIPE = (
    "trainer trainer_options env env_options mix seats model seed lora max_tokens template_options "
    "prompt.system prompt.template prompt.history prompt.choices "
    "evaluation device bf16 gradient_checkpointing micro_batch_tokens prefix_tree concurrency "
    "checkpoint_every"
)
_OF_STAGE = (
    "method steps tasks learning_rate max_grad_norm weight_decay updates epochs env env_options mix seats "
    "horizon group_size temperature advantage rollout reward_scale invalid_penalty overflow filter "
    "shuffle_rewards critic.learning_rate critic.clip critic.warmup loss.clip_low loss.clip_high "
    "loss.dual_clip loss.ratio loss.aggregation loss.length loss.tis loss.entropy loss.kl.weight loss.kl.form"
)
HONOURED = {*_OF_RECIPE.split(), *(f"stage.{key}" for key in _OF_STAGE.split())}
_SEVERAL_HEADS = ("duca", "hae")


def require_honoured(schedule: Schedule) -> None:
    recipe = schedule.recipe
    name, stage = last_stage(recipe)
    refuse_the_rest(recipe.model_copy(update={"stages": {name: stage}}), HONOURED)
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
        f"device {recipe.device}, since Ray gives it its GPUs": recipe.device not in ("auto", "cuda"),
        f"a temperature below vLLM's least, {VLLM_COLDEST}": stage.temperature < VLLM_COLDEST,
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
    require_one_stage(recipe)
