"""A stage as the arguments of TRL's `GRPOConfig`, and what cannot be put so."""

from collections.abc import Iterator
from typing import Any, Literal

from gym_agents.core.schema import Strict, validate
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import VLLM_COLDEST
from gym_agents.trainers.refusing import refuse_any, refuse_the_rest
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.settings import Count, PositiveShare
from gym_agents.trainers.stages import Reinforcement

_RECIPE_KEYS = "prompt.history evaluation"
_STAGE_KEYS = """schedule horizon run keep rollout critic reward_scale invalid_penalty filter self_play
    mutual_information shuffle_rewards rewards loss.ratio loss.kl loss.entropy"""


class Options(Strict):
    """The arguments that `trainer_options` may set. One that is left out keeps TRL's default."""

    use_vllm: bool = False
    vllm_mode: Literal["colocate", "server"] | None = None
    vllm_model_impl: Literal["vllm", "transformers"] | None = None
    vllm_gpu_memory_utilization: PositiveShare | None = None
    vllm_max_model_length: Count | None = None
    vllm_enable_sleep_mode: bool = False
    vllm_server_base_url: str | None = None
    vllm_server_timeout: Count | None = None
    vllm_group_port: Count | None = None
    pad_to_multiple_of: Count | None = None
    report_to: str | list[str] | None = None
    run_name: str | None = None


def options_of(schedule: Schedule) -> Options:
    return validate(Options, schedule.recipe.trainer_options, "trainer_options")


def require_honoured(schedule: Schedule) -> None:
    recipe = schedule.recipe
    refuse_the_rest(recipe, recipe.stages, _RECIPE_KEYS, _STAGE_KEYS)
    refuse_any(recipe, _faults(schedule))


def _faults(schedule: Schedule) -> Iterator[str]:
    recipe, use_vllm = schedule.recipe, options_of(schedule).use_vllm
    stages = {name: each for name, each in recipe.stages.items() if isinstance(each, Reinforcement)}
    if not stages:
        yield "a recipe with no RL stage"
    if use_vllm and len(stages) > 1:
        yield "a second RL stage with use_vllm"
    if ":" in recipe.device:
        yield f"device {recipe.device}; choose a GPU with CUDA_VISIBLE_DEVICES"
    for name, stage in stages.items():
        if any(map(policy_of, schedule.players(name))):
            yield f"a named policy in the seats of {name}"
        if use_vllm and stage.temperature < VLLM_COLDEST:
            yield f"a temperature below vLLM's least, {VLLM_COLDEST}, in {name}"
        yield from (f"stages.{name}.loss.{fault}" for fault in _loss_faults(stage, use_vllm))


def _loss_faults(stage: Reinforcement, use_vllm: bool) -> Iterator[str]:
    loss, estimator = stage.loss, stage.estimator
    if loss.kl and (loss.kl.use, loss.kl.form) == ("loss", "k2"):
        yield "kl.form k2 as a loss"
    if loss.tis and not use_vllm:
        yield "tis without use_vllm"
    if loss.dual_clip and loss.dual_clip < 1 + loss.clip_high:
        yield "dual_clip below 1 + clip_high"
    if loss.entropy and loss.aggregation == "seq-mean-token-mean":
        yield "entropy with seq-mean-token-mean"
    is_by_episode = estimator.name in ("grpo", "dr_grpo", "rloo")
    if loss.ratio == "sequence" and not (is_by_episode and estimator.options["weighting"] == "trajectory"):
        yield "ratio sequence with advantages that differ by turn"


def arguments_of(schedule: Schedule, stage: Reinforcement) -> dict[str, Any]:
    recipe, loss = schedule.recipe, stage.loss
    generations = max(stage.group_size, 2)
    arguments = {
        "seed": recipe.seed % 2**32,
        "bf16": recipe.bf16,
        # A bound: a step with no signal has no update.
        "max_steps": stage.steps * stage.updates * stage.epochs,
        # These two only size vLLM's batches.
        "num_generations": generations,
        "per_device_train_batch_size": stage.tasks * generations,
        "max_completion_length": recipe.max_tokens,
        "temperature": stage.temperature,
        "learning_rate": stage.learning_rate,
        "weight_decay": stage.weight_decay,
        "max_grad_norm": stage.max_grad_norm,
        "loss_type": "grpo" if loss.aggregation == "seq-mean-token-mean" else "dapo",
        "epsilon": loss.clip_low,
        "epsilon_high": loss.clip_high,
        "delta": loss.dual_clip,
        "importance_sampling_level": loss.ratio,
        "entropy_coef": loss.entropy,
        "beta": loss.kl.weight if loss.kl and loss.kl.use == "loss" else 0.0,
        "use_bias_correction_kl": False,
        "router_aux_loss_coef": 0.0,
        "vllm_importance_sampling_correction": loss.tis is not None,
        # The policy and the optimiser arrive set up, and the run folder has its own checkpoints and table.
        "activation_checkpointing": False,
        "use_cache": True,
        "lr_scheduler_type": "constant",
        "save_strategy": "no",
        "logging_steps": 1,
        "disable_tqdm": True,
        "dataloader_pin_memory": False,
    }
    if loss.tis:
        arguments["vllm_importance_sampling_mode"] = f"{loss.tis.level}_truncate"
        arguments["vllm_importance_sampling_clip_max"] = loss.tis.cap
    return arguments | options_of(schedule).model_dump(exclude_none=True)
