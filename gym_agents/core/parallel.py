"""PettingZoo's Parallel form of a simultaneous game."""

from typing import Any

import gymnasium
from pettingzoo import ParallelEnv

from gym_agents.core.errors import InputError
from gym_agents.core.game import TextGame
from gym_agents.core.space import AnyText

Infos = dict[str, dict[str, Any]]


class ParallelGame(ParallelEnv[str, str, str]):
    """Takes all seats' replies in one call. Other attributes, such as `oracle`, are the game's."""

    def __init__(self, game: TextGame) -> None:
        if not game.simultaneous:
            raise InputError(f"{type(game).__name__} is played in turns, so it has no Parallel form.")
        self.game = game
        self.metadata = game.metadata
        self.agents = list(game.waiting)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "game":
            raise AttributeError(name)
        return getattr(self.game, name)

    def observation_space(self, agent: str) -> AnyText:
        return self.game.observation_space(agent)

    def action_space(self, agent: str) -> AnyText:
        return self.game.action_space(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, str], Infos]:
        self.game.reset(seed=seed, options=options)
        self.agents = list(self.game.agents)
        return self._observations(), dict(self.game.infos)

    def step(
        self, actions: dict[str, str]
    ) -> tuple[dict[str, str], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset() first.")
        game = self.game
        for seat in list(game.waiting):
            game.step(actions.get(seat, ""))
        self.agents = list(game.agents) if game.waiting else []
        flags = dict(game.terminations), dict(game.truncations)
        return self._observations(), dict(game.rewards), *flags, dict(game.infos)

    def fork(self) -> "ParallelGame":
        """Copy this state into an independent environment."""
        return ParallelGame(self.game.fork())

    def render(self) -> str | None:
        return self.game.render()

    def close(self) -> None:
        self.game.close()

    def _observations(self) -> dict[str, str]:
        return {seat: self.game.observe(seat) for seat in self.game.agents}
