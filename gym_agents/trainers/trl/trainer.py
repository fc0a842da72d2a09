"""`trainer: trl`: an ordinary run, in whose RL stages TRL takes the optimiser steps."""

import os
from pathlib import Path
from typing import Any

import torch
from transformers.integrations.integration_utils import (
    get_available_reporting_integrations,
    get_reporting_integration_callbacks,
)
from trl.trainer.grpo_config import GRPOConfig

from gym_agents.core.errors import InputError, is_installed
from gym_agents.core.files import write_json
from gym_agents.rollout.players import SHARED
from gym_agents.trainers.handover import DRY_RUN, make_folder
from gym_agents.trainers.local.collector import Collector
from gym_agents.trainers.local.learner import Learner, Updates
from gym_agents.trainers.local.policy import verify_recipe
from gym_agents.trainers.local.trainer import LocalTrainer
from gym_agents.trainers.stages import Reinforcement
from gym_agents.trainers.trl.config import arguments_of, options_of, require_honoured
from gym_agents.trainers.trl.engine import Engine
from gym_agents.trainers.trl.grpo import RowTrainer


class TrlTrainer(LocalTrainer):
    def _verify(self) -> None:
        recipe = self.schedule.recipe
        require_honoured(self.schedule)
        # A dry run needs no GPU.
        device = "cpu" if recipe.device == "cuda" else recipe.device
        verify_recipe(recipe.model_copy(update={"device": device}))
        self._arguments = {
            name: arguments_of(self.schedule, stage)
            for name, stage in recipe.stages.items()
            if isinstance(stage, Reinforcement)
        }

    def dry_run(self) -> list[Path]:
        paths = {name: self.folder / DRY_RUN / f"{name}.json" for name in self._arguments}
        for name, path in paths.items():
            self._config(name)
            make_folder(path.parent)
            write_json(path, self._arguments[name])
        return list(paths.values())

    def run(self, *, progress: bool) -> list[dict[str, Any]]:
        verify_recipe(self.schedule.recipe)
        if os.environ.get("WORLD_SIZE", "1") != "1":
            raise InputError("The trl trainer runs in one process. To train on several GPUs, use verl.")
        if options_of(self.schedule).use_vllm and not is_installed("vllm"):
            raise InputError("use_vllm needs vllm. Run: pip install -r trainers/gpu/trl.txt")
        config, *_ = map(self._config, self._arguments)
        # TRL would find this out only once the stages before its own had been trained.
        for logger in sorted({*(config.report_to or ())} - {"all", *get_available_reporting_integrations()}):
            raise InputError(f"trainer_options: report_to names {logger}, which is not installed.")
        if config.n_gpu > 1:
            raise InputError("The trl trainer trains on one GPU. Choose it with CUDA_VISIBLE_DEVICES.")
        return super().run(progress=progress)

    def _take(self, stage_name: str, updates: Updates[None], learner: Learner, collector: Collector) -> None:
        if stage_name not in self._arguments:
            super()._take(stage_name, updates, learner, collector)
            return
        recipe, policy = self.schedule.recipe, collector.players.policies[SHARED]
        optimiser = learner.optimisers[f"policy.{SHARED}"]
        trainer = RowTrainer(self._config(stage_name), policy, optimiser, recipe.micro_batch_tokens)
        if trainer.use_vllm:
            collector.served = Engine(trainer.vllm_generation, policy, recipe.prompt)
        trainer.take(updates)
        collector.served = None

    def _config(self, stage_name: str) -> GRPOConfig:
        use_cpu = self.schedule.recipe.device == "cpu" or not torch.cuda.is_available()
        try:
            config = GRPOConfig(str(self.folder), use_cpu=use_cpu, **self._arguments[stage_name])
            get_reporting_integration_callbacks(config.report_to)
        except ValueError as error:
            raise InputError(f"TRL refuses the stage {stage_name}: {error}") from None
        return config
