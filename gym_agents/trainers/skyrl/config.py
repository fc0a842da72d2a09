"""A recipe as SkyRL's settings, and what cannot be put so. The keys are those of skyrl 0.5."""

from pathlib import Path
from typing import Any

import jinja2
import jinja2.meta

from gym_agents.core.errors import InputError, require_count
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import VLLM_COLDEST, dotted, last_stage, refuse_decided, require_one_stage
from gym_agents.trainers.protocol import refuse_the_rest
from gym_agents.trainers.schedule import Schedule
from gym_agents.trainers.skyrl.rows import ENV_CLASS
from gym_agents.trainers.stages import Reinforcement

_RECIPE = """trainer trainer_options env env_options mix seats model seed lora max_tokens prompt.system
    prompt.template prompt.choices template_options device bf16 gradient_checkpointing micro_batch_tokens
    prefix_tree concurrency checkpoint_every"""
_STAGE = """method steps tasks learning_rate max_grad_norm weight_decay updates epochs env env_options mix
    seats group_size temperature advantage overflow loss.clip_low loss.clip_high loss.dual_clip
    loss.aggregation loss.length loss.tis loss.kl"""
_HONOURED = {*_RECIPE.split(), *(f"stage.{key}" for key in _STAGE.split())}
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
    refuse_the_rest(recipe.model_copy(update={"stages": {name: stage}}), _HONOURED)
    key, loss, options = f"stages.{name}", stage.loss, stage.estimator.options
    learners = [
        [each for each in venue.players.values() if policy_of(each) is not None]
        for venue in schedule.venues[name]
    ]
    variables = jinja2.meta.find_undeclared_variables(
        jinja2.Environment().parse(recipe.prompt.template or "")
    )
    faults = {
        f"the advantage {stage.estimator.name}": stage.estimator.name not in ("grpo", "dr_grpo", "rloo"),
        **{
            f"{key}.advantage.{each}": options.get(each, usual) != usual
            for each, usual in _ADVANTAGE_DEFAULTS.items()
        },
        f"{key}.loss.aggregation {loss.aggregation}": loss.aggregation not in _REDUCTIONS,
        f"{key}.loss.kl as a reward": loss.kl and loss.kl.use == "reward",
        f"{key}.updates that do not divide its tasks": stage.tasks % stage.updates,
        "seats where the policy has more than one, or a name": any(each != ["train"] for each in learners),
        "an hf: seat, whose model each episode would load": any(
            each.startswith("hf:") for each in schedule.players(name)
        ),
        "a prompt.template that uses history": "history" in variables,
        f"a temperature below vLLM's least, {VLLM_COLDEST}": stage.temperature < VLLM_COLDEST,
        f"device {recipe.device}": recipe.device not in ("auto", "cuda"),
        "a model that is a LoRA checkpoint; merge it": (Path(recipe.model) / "adapter_config.json").exists(),
    }
    for fault in filter(faults.get, faults):
        raise InputError(f"The skyrl trainer cannot honour {fault}. Change it, or use `trainer: local`.")
    if not recipe.bf16 or stage.overflow != "score":
        raise InputError(
            "The skyrl trainer computes in bf16, and scores an episode that outgrows the context. "
            f"To accept both, add: bf16=true {key}.overflow=score"
        )
    require_one_stage(recipe)
    return name, stage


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
        algorithm |= {"kl_loss_coef": loss.kl.weight, "kl_estimator_type": loss.kl.form or "k3"}
    if loss.tis:
        algorithm[f"off_policy_correction.{loss.tis.level}_tis_ratio_clip_high"] = loss.tis.cap
    policy = {
        "model.path": model,
        "optimizer_config.lr": stage.learning_rate,
        "optimizer_config.weight_decay": stage.weight_decay,
        "optimizer_config.max_grad_norm": stage.max_grad_norm,
    }
    if lora := recipe.lora:
        policy["model.lora.rank"], policy["model.lora.alpha"] = lora.rank, lora.alpha or 2 * lora.rank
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
