"""Sampling from a vLLM server, which is sent the LoRA weights that each step is to be played with."""

import copy
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from gym_agents.agents.context.companions import Companions
from gym_agents.agents.protocol import Agent
from gym_agents.core.errors import InputError
from gym_agents.models.hf.model import HFModel
from gym_agents.models.vllm.model import VLLMModel
from gym_agents.rollout.players import kind_of, policy_of
from gym_agents.trainers.local.checkpoints import policy_folder, save_snapshot
from gym_agents.trainers.local.players import policy_agent
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.stages import Reinforcement, Sampled


def require_servable(recipe: Recipe) -> None:
    if recipe.sampler and not recipe.lora:
        raise InputError("sampler: a vLLM server is sent LoRA weights, so the recipe needs `lora`.")
    if not (recipe.sampler and recipe.sampler.staleness):
        return
    context, help_ = recipe.prompt.context, recipe.prompt.help
    companions = context and context.actor, help_ and help_.model
    for name, stage in recipe.stages.items():
        if not isinstance(stage, Sampled):
            continue
        models = *recipe.seats_of(stage).values(), *companions, stage.lessons and stage.lessons.writer
        is_local = any(model and model.startswith("hf:") for model in models)
        if is_local or (isinstance(stage, Reinforcement) and stage.self_play):
            raise InputError(
                f"sampler.staleness: in the stage {name}, a pool or an hf: seat, actor, helper or writer "
                "would sample in the trainer's process while it trains. Set staleness to 0."
            )


class ServedPolicies:
    """`publish` belongs to the trainer's thread, and `agents` to the one that plays."""

    def __init__(self, recipe: Recipe, shared: HFModel, folder: Path) -> None:
        self._recipe, self._folder = recipe, folder
        # A tokenizer changes its own settings as it encodes, so another thread needs another one.
        self._template = copy.deepcopy(shared.template)
        self._models: dict[str, VLLMModel] = {}
        self._pushed: dict[str, int] = {}
        self._companions = Companions(recipe.device)
        for stage in recipe.stages.values():
            if isinstance(stage, Sampled):
                self._connect().require_exact(stage.temperature)

    def publish(self, version: int, policies: Mapping[str, HFModel]) -> None:
        folder = self._folder / str(version)
        if not (folder.exists() and self._pushed):
            save_snapshot(folder, policies, self._recipe.prompt)

    def agents(self, players: Iterable[str], version: int, temperature: float) -> dict[str, Agent]:
        """Give agents for those players that are the run's present policies, at a published version."""
        agents: dict[str, Agent] = {}
        for player in players:
            name = policy_of(player)
            if name is not None and kind_of(player) in ("train", "frozen"):
                model = self._models[name] = self._models.get(name) or self._connect()
                if self._pushed.get(name) != version:
                    model.push_adapter(
                        policy_folder(self._folder / str(version), name), "gym-agents", version
                    )
                    self._pushed[name] = version
                agents[player] = policy_agent(model, player, temperature, self._recipe, self._companions)
        for older in self._folder.glob("[0-9]*"):
            if int(older.name) < min(self._pushed.values(), default=0):
                shutil.rmtree(older)
        return agents

    def _connect(self) -> VLLMModel:
        sampler = self._recipe.sampler
        assert sampler is not None
        return VLLMModel(sampler.model or self._recipe.model, sampler.base_url, template=self._template)
