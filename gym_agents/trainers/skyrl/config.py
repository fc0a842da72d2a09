"""A recipe as SkyRL's settings, and what cannot be put so. The keys are those of skyrl 0.5."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, require_count
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import (
    dotted,
    last_stage,
    refuse_decided,
    require_one_stage,
    single_stage_faults,
)
from gym_agents.trainers.refusing import refuse_any, refuse_the_rest
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.skyrl.registration import ENV_CLASS
from gym_agents.trainers.stages import Reinforcement

_REDUCTIONS = {
    "token-mean": "token_mean",
    "seq-mean-token-mean": "sequence_mean",
    "seq-mean-token-sum-norm": "seq_mean_token_sum_norm",
}
_ADVANTAGE_DEFAULTS = {"weighting": "trajectory", "singleton": "zero", "threshold": 0.0}
_SECTIONS = ("data.", "environment.", "generator.", "trainer.")


def require_honoured(schedule: Schedule) -> tuple[str, Reinforcement]:
    """Give the one stage."""
    recipe = schedule.recipe
    name, stage = last_stage(recipe)
    refuse_the_rest(recipe, [name], "", "loss.kl")
    refuse_any(recipe, _faults(schedule, name, stage))
    if not recipe.bf16 or stage.overflow != "score":
        raise InputError(
            "The skyrl trainer computes in bf16, and scores an episode that outgrows the context. "
            f"To accept both, add: bf16=true stages.{name}.overflow=score"
        )
    require_one_stage(recipe)
    return name, stage


def _faults(schedule: Schedule, name: str, stage: Reinforcement) -> Iterator[str]:
    key, loss, estimator = f"stages.{name}", stage.loss, stage.estimator
    if estimator.name not in ("grpo", "dr_grpo", "rloo"):
        yield f"the advantage {estimator.name}"
    for option, usual in _ADVANTAGE_DEFAULTS.items():
        if estimator.options.get(option, usual) != usual:
            yield f"{key}.advantage.{option}"
    if loss.aggregation not in _REDUCTIONS:
        yield f"{key}.loss.aggregation {loss.aggregation}"
    if loss.kl and loss.kl.use == "reward":
        yield f"{key}.loss.kl as a reward"
    if stage.tasks % stage.updates:
        yield f"{key}.updates that do not divide its tasks"
    for venue in schedule.venues[name]:
        if [each for each in venue.players.values() if policy_of(each) is not None] != ["train"]:
            yield "seats where the policy has more than one, or a name"
    if schedule.recipe.prompt.is_whole:
        yield "a prompt.template that uses history"
    yield from single_stage_faults(schedule)


def settings_of(
    schedule: Schedule, stage: Reinforcement, model: str, length: int, folder: Path
) -> dict[str, Any]:
    """Give dotted keys. `length` is the model's context, and `folder` holds all of SkyRL's files."""
    recipe, loss, estimator = schedule.recipe, stage.loss, stage.estimator
    algorithm = {
        "advantage_estimator": "rloo" if estimator.name == "rloo" else "grpo",
        "grpo_norm_by_std": estimator.options.get("std", False),
        "policy_loss_type": "dual_clip" if loss.dual_clip else "regular",
        "eps_clip_low": loss.clip_low,
        "eps_clip_high": loss.clip_high,
        "loss_reduction": _REDUCTIONS[loss.aggregation],
        "max_seq_len": loss.length or recipe.max_tokens,
        "use_kl_loss": loss.kl is not None,
        "off_policy_correction.tis_ratio_type": loss.tis.level if loss.tis else None,
    }
    if loss.dual_clip:
        algorithm["clip_ratio_c"] = loss.dual_clip
    if loss.kl:
        algorithm |= {"kl_loss_coef": loss.kl.weight, "kl_estimator_type": loss.kl.form_in_use}
    if loss.tis:
        algorithm[f"off_policy_correction.{loss.tis.level}_tis_ratio_clip_high"] = loss.tis.cap
    policy = {
        "model.path": model,
        "optimizer_config.lr": stage.learning_rate,
        "optimizer_config.weight_decay": stage.weight_decay,
        "optimizer_config.max_grad_norm": stage.max_grad_norm,
    }
    if lora := recipe.lora:
        policy["model.lora.rank"], policy["model.lora.alpha"] = lora.rank, lora.alpha_in_use
        policy["model.lora.target_modules"] = lora.target_modules
        policy["model.lora.lora_sync_path"] = str(folder / "lora")
    fixed = {
        "data.train_data": [str(folder / "tasks.parquet")],
        "data.val_data": [],
        "environment.env_class": ENV_CLASS,
        "generator.n_samples_per_prompt": stage.group_size,
        "generator.batched": False,
        "generator.use_conversation_multi_turn": True,
        # An environment ends its own episodes.
        "generator.max_turns": 10_000,
        "generator.chat_template_kwargs": recipe.template_options,
        "generator.sampling_params.temperature": stage.temperature,
        "generator.sampling_params.max_generate_length": recipe.max_tokens,
        "trainer.seed": recipe.seed % 2**32,
        "trainer.epochs": 1,
        "trainer.train_batch_size": stage.tasks,
        "trainer.policy_mini_batch_size": stage.tasks // stage.updates,
        "trainer.update_epochs_per_batch": stage.epochs,
        "trainer.gradient_checkpointing": recipe.gradient_checkpointing,
        "trainer.eval_before_train": False,
        "trainer.eval_interval": -1,
        "trainer.resume_mode": "latest",
        "trainer.ckpt_interval": recipe.checkpoint_every,
        "trainer.hf_save_interval": stage.steps,
        "trainer.ckpt_path": str(folder / "state"),
        "trainer.export_path": str(folder / "exports"),
        **{f"trainer.algorithm.{key}": value for key, value in algorithm.items()},
        **{f"trainer.policy.{key}": value for key, value in policy.items()},
    }
    free = {
        "environment.skyrl_gym.max_env_workers": recipe.concurrency,
        "generator.max_input_length": length - recipe.max_tokens,
        "trainer.max_tokens_per_microbatch": recipe.micro_batch_tokens,
        "trainer.max_ckpts_to_keep": 1,
        "trainer.log_path": str(folder / "logs"),
        "trainer.logger": "console",
    }
    given = dict(dotted(recipe.trainer_options))
    for key in given:
        if not key.startswith(_SECTIONS):
            raise InputError(f"trainer_options.{key}: SkyRL's keys begin with one of {' '.join(_SECTIONS)}")
        refuse_decided(key, list(fixed))
    settings = fixed | free | given
    require_count("trainer_options: generator.max_input_length", settings["generator.max_input_length"])
    return {"trainer.max_prompt_length": settings["generator.max_input_length"]} | settings
