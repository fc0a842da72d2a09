"""The models and agents behind a run's players."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.context.companions import Companions
from gym_agents.agents.demonstrating import DemonstratingAgent
from gym_agents.agents.naming import NamedAgent, name_agent
from gym_agents.agents.protocol import Agent
from gym_agents.models.hf.model import HFModel
from gym_agents.models.protocol import Model, Sampling
from gym_agents.rollout.players import SHARED, kind_of, learns, policy_of
from gym_agents.trainers.local.checkpoints import policy_folder, save_snapshot
from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.stages import Sampled, Stage


def frozen_agent(player: str, recipe: Recipe) -> NamedAgent:
    """Check the name of an agent that is not the run's own. A model among them is greedy."""
    sampling = Sampling(max_tokens=recipe.max_tokens)
    return name_agent(player, sampling, device=recipe.device)


def policy_agent(
    model: Model,
    player: str,
    temperature: float,
    recipe: Recipe,
    companions: Companions,
    *,
    paid: bool = True,
) -> ChatAgent:
    """Seat one of the run's policies. Help is given only where it is `paid` for, by a seat that learns."""
    prompt = recipe.prompt if paid and learns(player) else recipe.prompt.without_help()
    return ChatAgent(model, Sampling(temperature, recipe.max_tokens), prompt, companions=companions)


class Players:
    def __init__(self, recipe: Recipe, checkpoint: Path | None, pool: Path) -> None:
        self._recipe, self._pool = recipe, pool
        self.policies = {SHARED: load_policy(recipe, checkpoint)}
        self._past: dict[str, HFModel] = {}
        self._others: dict[str, Agent] = {}
        self._companions = Companions(recipe.device)

    def load(self, name: str, checkpoint: Path | None) -> HFModel:
        """Load another copy of a policy. One that no checkpoint holds starts as the shared one."""
        holders = filter(None, (checkpoint, Path(self._recipe.model))) if name != SHARED else ()
        own = filter(Path.is_dir, (policy_folder(folder, name) for folder in holders))
        return load_policy(self._recipe, next(own, checkpoint), self.policies[SHARED])

    def admit(self, players: Iterable[str], checkpoint: Path | None) -> None:
        for name in map(policy_of, players):
            if name is not None and name not in self.policies:
                self.policies[name] = self.load(name, checkpoint)

    def set_version(self, step: int) -> None:
        for policy in self.policies.values():
            policy.version = step

    def snapshot(self, step: int) -> None:
        """Add the present policies to the pool of opponents."""
        save_snapshot(self._pool / f"past-{step}", self.policies, self._recipe.prompt)

    def forget_snapshots_before(self, step: int) -> None:
        for folder in self._pool.glob("past-[0-9]*"):
            if int(folder.name.removeprefix("past-")) < step:
                shutil.rmtree(folder)

    def agents(self, players: Iterable[str], stage: Stage) -> dict[str, Agent]:
        """Give the agents of a step. Snapshots that it does not need are let go."""
        needed = set(players)
        self._past = {player: model for player, model in self._past.items() if player in needed}
        if isinstance(stage, Sampled):
            return {player: self.agent(player, stage.temperature, paid=True) for player in needed}
        return {
            player: self.demonstrator() if learns(player) else self.agent(player, 1.0) for player in needed
        }

    def demonstrator(self) -> DemonstratingAgent:
        shared, recipe = self.policies[SHARED], self._recipe
        return DemonstratingAgent(shared.template, shared.context_length, recipe.prompt, recipe.max_tokens)

    def agent(self, player: str, temperature: float, *, paid: bool = False) -> Agent:
        """By default the agent gets no help, so that held-out results are the policy's own."""
        name = policy_of(player)
        if name is None:
            if player not in self._others:
                self._others[player] = frozen_agent(player, self._recipe).build()
            return self._others[player]
        model = self.policies[name]
        if (kind := kind_of(player)).startswith("past-"):
            if player not in self._past:
                self._past[player] = self.load(name, self._pool / kind)
                self._past[player].version = int(kind.removeprefix("past-"))
            model = self._past[player]
        return policy_agent(model, player, temperature, self._recipe, self._companions, paid=paid)
