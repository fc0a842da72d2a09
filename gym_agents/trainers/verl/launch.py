"""Runs verl's trainer in this process, and its workers on Ray."""

from typing import Any

import ray
import transfer_queue as tq
from omegaconf import OmegaConf
from verl.trainer.constants_ppo import get_ppo_ray_runtime_env
from verl.trainer.ppo.v1 import AgentLoopManagerTQ

from gym_agents.core.errors import InputError


def fit(trainer: Any) -> None:
    """Join the cluster that `RAY_ADDRESS` names, or else start one on this machine."""
    config = trainer.config
    environment = get_ppo_ray_runtime_env(config)
    environment["env_vars"]["TRANSFER_QUEUE_ENABLE"] = "1"
    is_ours = not ray.is_initialized()
    if is_ours:
        merged = OmegaConf.merge({"runtime_env": environment}, config.ray_kwargs.ray_init)
        arguments: Any = OmegaConf.to_container(merged)
        ray.init(**arguments)
    try:
        _fit_on_cluster(trainer)
    finally:
        if is_ours:
            ray.shutdown()


def _fit_on_cluster(trainer: Any) -> None:
    _require_gpus(trainer.config.trainer.nnodes * trainer.config.trainer.n_gpus_per_node)
    tq.init(trainer.config.transfer_queue)
    exit_code = 1
    try:
        trainer.init()
        trainer.fit(AgentLoopManagerTQ.create(config=trainer.config, llm_client=trainer.get_llm_client()))
        exit_code = 0
    finally:
        try:
            if tracking := getattr(trainer, "logger", None):
                tracking.finish(exit_code=exit_code)
        finally:
            tq.close()


def _require_gpus(wanted: int) -> None:
    found = int(ray.cluster_resources().get("GPU", 0))
    if found < wanted:
        raise InputError(
            f"This needs {wanted} GPUs (trainer.nnodes times trainer.n_gpus_per_node), and Ray has {found}."
        )
