"""From a recipe to verl's settings, as dotted keys over its `ppo_trainer` config. Nothing here needs verl."""

from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, require_count
from gym_agents.trainers.handover import dotted, last_stage, model_source, refuse_decided
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.stages import Reinforcement

AGENT = "gym_agents"
SHARDS = Path("verl", "checkpoints")
DATASET, LOOP, RECIPE, SETTINGS = "train.parquet", "agent_loop.yaml", "recipe.yaml", "settings.yaml"

_MODEL, _ACTOR, _ROLLOUT, _REF = (
    f"actor_rollout_ref.{part}" for part in ("model", "actor", "rollout", "ref")
)
ROWS_PER_UPDATE = f"{_ACTOR}.ppo_mini_batch_size"
WORKERS = f"{_ROLLOUT}.agent.num_workers"
# verl bounds a ratio at exp(20), and infinity times an advantage of 0 is not a number.
_UNBOUNDED = 1e9
# Keys that would change what is learnt behind the recipe's back, or that nothing would read.
_CLOSED = (
    "algorithm data distillation reward reward_model custom_reward_function skip trainer.v1 trainer.val_only "
    "trainer.critic_warmup trainer.resume_from_path trainer.validation_data_dir trainer.log_val_generations "
    f"{_MODEL}.lora {_MODEL}.lora_rank {_MODEL}.lora_adapter_path {_MODEL}.custom_chat_template "
    f"{_MODEL}.tokenizer_path {_ROLLOUT}.multi_turn {_ROLLOUT}.val_kwargs {_ROLLOUT}.top_k {_ROLLOUT}.top_p "
    f"{_ROLLOUT}.prompt_length {_ROLLOUT}.response_length {_ACTOR}.kl_loss_coef {_ACTOR}.kl_loss_type "
    f"{_ACTOR}.ppo_epochs {_ACTOR}.shuffle {_ACTOR}.clip_ratio {_ACTOR}.ppo_micro_batch_size_per_gpu "
    f"{_ACTOR}.ppo_max_token_len_per_gpu critic.ppo_mini_batch_size critic.ppo_epochs"
)


def settings_of(recipe: Recipe, given: Path) -> dict[str, Any]:
    """What the recipe decides is fixed, and `trainer_options` may set any other key.

    `given` is the folder, inside the run's, of the files that verl reads.
    """
    _, stage = last_stage(recipe)
    decided = (
        _run(recipe, stage, given) | _policy(recipe, stage) | _loss(recipe, stage) | _critic(recipe, stage)
    )
    options = dict(dotted(recipe.trainer_options))
    for key in (each.replace("+", "") for each in options):
        if key != "data.dataloader_num_workers":
            refuse_decided(key, [*decided, *_CLOSED.split()])
    for key in options.keys() & {"trainer.nnodes", "trainer.n_gpus_per_node", ROWS_PER_UPDATE, WORKERS}:
        require_count(f"trainer_options: {key}", options[key])
    if (length := options.get(f"{_ROLLOUT}.max_model_len")) is not None:
        require_count(f"trainer_options: {_ROLLOUT}.max_model_len", length)
    if ROWS_PER_UPDATE in options and stage.updates > 1:
        raise InputError(
            f"trainer_options: {ROWS_PER_UPDATE} takes the place of `updates`. Give one of them."
        )
    settings = _usual(recipe, stage, given.parent) | options | decided
    if settings[WORKERS] > stage.tasks:
        raise InputError(f"trainer_options: {WORKERS} must be at most the {stage.tasks} tasks of a step.")
    return settings


def literal(text: object) -> str:
    """Keep OmegaConf from reading a path or a name as a reference."""
    return str(text).replace("${", "\\${")


def _usual(recipe: Recipe, stage: Reinforcement, folder: Path) -> dict[str, Any]:
    usual = {
        "trainer.nnodes": 1,
        "trainer.n_gpus_per_node": 1,
        "trainer.logger": ["console"],
        "trainer.project_name": "gym-agents",
        "trainer.experiment_name": literal(folder.name),
        "trainer.max_actor_ckpt_to_keep": 2,
        "trainer.max_critic_ckpt_to_keep": 2,
        "data.dataloader_num_workers": 0,
        f"{_ROLLOUT}.tensor_model_parallel_size": 1,
        WORKERS: min(stage.tasks, 8),
    }
    if recipe.lora:
        usual[f"{_ROLLOUT}.load_format"] = "safetensors"
    return usual


def _run(recipe: Recipe, stage: Reinforcement, given: Path) -> dict[str, Any]:
    dataset = literal(given / DATASET)
    return {
        "data.train_files": dataset,
        # verl loads this and plays none of it: held-out tasks are played as an ordinary benchmark.
        "data.val_files": dataset,
        "data.train_batch_size": stage.tasks,
        "data.shuffle": False,
        "algorithm.adv_estimator": AGENT,
        "reward.num_workers": 1,
        "transfer_queue.enable": True,
        "trainer.use_v1": True,
        "trainer.total_epochs": 1,
        "trainer.total_training_steps": stage.steps,
        "trainer.default_local_dir": literal(given.parent / SHARDS),
        "trainer.resume_mode": "disable",
        "trainer.save_freq": recipe.checkpoint_every,
        "trainer.val_before_train": recipe.evaluation is not None,
        "trainer.test_freq": recipe.evaluation.every if recipe.evaluation else -1,
        f"{_ROLLOUT}.name": "vllm",
        # One run of the agent loop plays a whole group, so that its attempts can fork from each other.
        f"{_ROLLOUT}.n": 1,
        f"{_ROLLOUT}.temperature": stage.temperature,
        f"{_ROLLOUT}.calculate_log_probs": True,
        f"{_ROLLOUT}.logprobs_mode": "processed_logprobs",
        f"{_ROLLOUT}.agent.default_agent_loop": AGENT,
        f"{_ROLLOUT}.agent.agent_loop_config_path": literal(given / LOOP),
    }


def _policy(recipe: Recipe, stage: Reinforcement) -> dict[str, Any]:
    settings = _trained(recipe, stage, _MODEL, _ACTOR, stage.learning_rate)
    settings[f"{_ACTOR}.grad_clip"] = stage.max_grad_norm
    if lora := recipe.lora:
        targets = lora.target_modules
        settings |= {
            f"{_MODEL}.lora_rank": lora.rank,
            f"{_MODEL}.lora_alpha": int(lora.alpha_in_use),
            f"{_MODEL}.target_modules": targets if isinstance(targets, str) else list(targets),
        }
    if not recipe.bf16:
        # FlashAttention has no float32, and packed rows need it.
        settings |= {
            f"{_ROLLOUT}.dtype": "float32",
            f"{_MODEL}.override_config.attn_implementation": "sdpa",
            f"{_MODEL}.use_remove_padding": False,
            f"{_ACTOR}.fsdp_config.+mixed_precision.param_dtype": "fp32",
            f"{_REF}.fsdp_config.+mixed_precision.param_dtype": "fp32",
        }
    return settings


def _loss(recipe: Recipe, stage: Reinforcement) -> dict[str, Any]:
    loss = stage.loss
    actor: dict[str, Any] = {
        "policy_loss.loss_mode": "gspo" if loss.ratio == "sequence" else "vanilla",
        "clip_ratio_low": loss.clip_low,
        "clip_ratio_high": loss.clip_high,
        "clip_ratio_c": loss.dual_clip or _UNBOUNDED,
        "loss_agg_mode": loss.aggregation,
        "loss_scale_factor": loss.length or recipe.max_tokens,
        "entropy_coeff": loss.entropy,
        "use_kl_loss": loss.kl is not None,
    }
    if loss.kl:
        actor |= {"kl_loss_coef": loss.kl.weight, "kl_loss_type": loss.kl.form_in_use}
    settings = {f"{_ACTOR}.{key}": value for key, value in actor.items()}
    if loss.tis:
        settings["algorithm.rollout_correction.rollout_is"] = loss.tis.level
        settings["algorithm.rollout_correction.rollout_is_threshold"] = loss.tis.cap
    return settings


def _critic(recipe: Recipe, stage: Reinforcement) -> dict[str, Any]:
    if not (critic := stage.critic):
        return {"critic.enable": False}
    return _trained(recipe, stage, "critic.model", "critic", critic.learning_rate or stage.learning_rate) | {
        "critic.enable": True,
        "critic.grad_clip": stage.max_grad_norm,
        "critic.cliprange_value": critic.clip or _UNBOUNDED,
        "critic.loss_agg_mode": "token-mean",
    }


def _trained(recipe: Recipe, stage: Reinforcement, model: str, owner: str, rate: float) -> dict[str, Any]:
    return {
        f"{model}.path": literal(model_source(recipe)),
        f"{model}.enable_gradient_checkpointing": recipe.gradient_checkpointing,
        f"{owner}.use_dynamic_bsz": True,
        f"{owner}.optim.lr": rate,
        f"{owner}.optim.lr_scheduler_type": "constant",
        f"{owner}.optim.weight_decay": stage.weight_decay,
        f"{owner}.optim.clip_grad": stage.max_grad_norm,
    }
