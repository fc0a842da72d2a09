"""A served game as a local one, in PettingZoo's AEC form."""

from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from gym_agents.core.space import AnyText, TypedText
from gym_agents.serve.client import Remote
from gym_agents.serve.link import Link, Payload


class RemoteGame(Remote, AECEnv[str, str, str | None]):
    """Has the game's seats but for the supporting ones, which the server plays."""

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.metadata = {"name": link.name, "render_modes": []}
        self.render_mode = None
        self.possible_agents = list(link.details["seats"])
        self.observation_spaces = {seat: AnyText() for seat in self.possible_agents}
        self.action_spaces = {seat: AnyText() for seat in self.possible_agents}
        self.agents = []
        self.waiting: list[str] = []
        """The seats that have yet to move in this step."""
        self.np_random = np.random.default_rng()

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        self.agents = []
        self._cumulative_rewards = dict.fromkeys(self.possible_agents, 0.0)
        self._take(self._link.reset(int(self.np_random.integers(2**31) if seed is None else seed)))

    def observe(self, agent: str) -> str:
        return TypedText(self._texts[agent])

    def step(self, action: str | None) -> None:
        if not self.agents:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset() first.")
        seat = self.agent_selection
        if self.terminations[seat] or self.truncations[seat]:
            self._was_dead_step(action)
        else:
            self.agents, self._cumulative_rewards[seat] = [], 0.0
            self._take(self._link.step(action))

    def render(self) -> None:
        """There is nothing to show but the seats' observations."""

    def _take(self, payload: Payload) -> None:
        metadata = payload["metadata"]
        views, truncated = metadata["seats"], metadata["truncated"]
        self.agents, self.waiting = list(self.possible_agents), metadata["waiting"]
        self.agent_selection = (self.waiting or self.agents)[0]
        self._texts = {seat: view["text"] for seat, view in views.items()}
        self.infos = {seat: view["info"] for seat, view in views.items()}
        self.rewards = {seat: view["reward"] for seat, view in views.items()}
        self.terminations = dict.fromkeys(self.agents, payload["done"] and not truncated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self._accumulate_rewards()
