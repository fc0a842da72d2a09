"""Lays settings over verl's own config, and has verl check the result."""

import contextlib
import io
from collections.abc import Mapping
from typing import Any

import hydra
from omegaconf import DictConfig, OmegaConf
from verl.trainer.ppo.utils import need_critic, need_reference_policy
from verl.utils.config import omega_conf_to_dataclass, validate_config

from gym_agents.core.errors import InputError, unknown_name

# Sections whose keys belong to another library.
_OPEN = {"engine_kwargs", "override_config", "override_optimizer_config", "ray_init"}


def config_of(settings: Mapping[str, Any]) -> Any:
    """As in Hydra, a `+` adds a key that verl's files do not list."""
    with hydra.initialize_config_module("verl.trainer.config", version_base=None):
        config = hydra.compose("ppo_trainer")
    for key, value in settings.items():
        if "+" not in key:
            _require_known(config, key)
        OmegaConf.update(config, key.replace("+", ""), value, force_add=True)
    try:
        OmegaConf.resolve(config)
        with contextlib.redirect_stdout(io.StringIO()):
            validate_config(_without_models(config), need_reference_policy(config), need_critic(config))
        omega_conf_to_dataclass(config.actor_rollout_ref.rollout)
    except Exception as error:
        cause = error.__cause__ or error
        raise InputError(f"verl refuses these settings: {type(cause).__name__}: {cause}") from error
    gpus = config.trainer.nnodes * config.trainer.n_gpus_per_node
    if gpus % config.actor_rollout_ref.rollout.tensor_model_parallel_size:
        raise InputError(f"trainer_options: tensor_model_parallel_size must divide the {gpus} GPUs.")
    return config


def _require_known(config: Any, key: str) -> None:
    section = config
    for part in key.split("."):
        known = list(map(str, section)) if isinstance(section, DictConfig) else []
        if part not in known:
            raise InputError(f"trainer_options: in {key}: {unknown_name('key', part, known)}")
        if part in _OPEN:
            return
        section = OmegaConf.select(section, part, throw_on_resolution_failure=False)


def _without_models(config: Any) -> Any:
    """Checking a critic would fetch its model, and checking a LoRA rank would import vLLM."""
    checked = config.copy()
    checked.critic.model = None
    checked.actor_rollout_ref.rollout.name = "unloaded"
    return checked
