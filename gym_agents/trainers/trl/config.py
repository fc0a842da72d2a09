"""A stage as the arguments of TRL's `GRPOConfig`, and what cannot be put so."""

from typing import Any, Literal

from gym_agents.core.errors import InputError
from gym_agents.core.schema import Strict, validate
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import VLLM_COLDEST
from gym_agents.trainers.protocol import refuse_the_rest
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.settings import Count, PositiveShare
from gym_agents.trainers.stages import Reinforcement

_RECIPE = """trainer trainer_options env env_options mix seats model seed lora max_tokens prompt.system
    prompt.template prompt.history prompt.choices template_options evaluation device bf16
    gradient_checkpointing micro_batch_tokens prefix_tree concurrency checkpoint_every"""
_STAGE = """method steps tasks learning_rate schedule max_grad_norm weight_decay updates epochs env
    env_options mix seats horizon run keep group_size temperature advantage rollout critic reward_scale
    invalid_penalty overflow filter self_play mutual_information shuffle_rewards loss.clip_low loss.clip_high
    loss.dual_clip loss.ratio loss.aggregation loss.length loss.tis loss.kl loss.entropy rewards"""
_HONOURED = {*_RECIPE.split(), *(f"stage.{key}" for key in _STAGE.split())}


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
    refuse_the_rest(recipe, _HONOURED)
    stages = {name: each for name, each in recipe.stages.items() if isinstance(each, Reinforcement)}
    use_vllm = options_of(schedule).use_vllm
    faults: dict[str, object] = {
        "a recipe with no RL stage": not stages,
        "a second RL stage with use_vllm": use_vllm and len(stages) > 1,
        f"device {recipe.device}; choose a GPU with CUDA_VISIBLE_DEVICES": ":" in recipe.device,
    }
    for name, stage in stages.items():
        loss, key, estimator = stage.loss, f"stages.{name}.loss", stage.estimator
        by_episode = estimator.options.get("weighting") == "trajectory"
        by_episode &= estimator.name in ("grpo", "dr_grpo", "rloo")
        faults |= {
            f"a named policy in the seats of {name}": any(map(policy_of, schedule.players(name))),
            f"{key}.kl.form k2 as a loss": loss.kl and (loss.kl.use, loss.kl.form) == ("loss", "k2"),
            f"a temperature below vLLM's least, {VLLM_COLDEST}, in {name}": use_vllm
            and stage.temperature < VLLM_COLDEST,
            f"{key}.tis without use_vllm": loss.tis and not use_vllm,
            f"{key}.dual_clip below 1 + clip_high": loss.dual_clip and loss.dual_clip < 1 + loss.clip_high,
            f"{key}.entropy with seq-mean-token-mean": loss.entropy
            and loss.aggregation == "seq-mean-token-mean",
            f"{key}.ratio sequence with advantages that differ by turn": loss.ratio == "sequence"
            and not by_episode,
        }
    for fault in filter(faults.get, faults):
        raise InputError(f"The trl trainer cannot honour {fault}. Change it, or use `trainer: local`.")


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
