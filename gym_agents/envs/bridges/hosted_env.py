"""A one-player game of GEM or TextArena as a Gymnasium environment."""

import random
from typing import Any

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InvalidAction
from gym_agents.envs.bridges.hosting.client import RemoteGame
from gym_agents.envs.bridges.hosting.protocol import Setup

DEFAULT_TURNS = 200


class HostedEnv(TextEnv):
    """A task is the seed given to the game. Two seeds may deal the same game, so splits are not promised."""

    has_splits = False
    max_turns = DEFAULT_TURNS

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._turns_asked: int | None = options.get("max_turns")

    def connect(self, setup: Setup) -> None:
        self.remote = RemoteGame(setup)
        self.remote.describe()
        self.task_type = setup.game
        self.repeatable = self.forkable = not setup.network

    def generate(self, rng: random.Random) -> int:
        return rng.getrandbits(31)

    def start(self) -> str:
        self.report = self.remote.begin(self.task)
        self.max_turns = self._turns_asked or self.report.max_turns or DEFAULT_TURNS
        self._seen: tuple[str, ...] = (self.report.views[0],)
        return self.report.views[0]

    def act(self, action: str) -> Outcome:
        self.report = report = self.remote.play(action)
        if report.complaint:
            raise InvalidAction(report.complaint)
        self._seen += (report.views[0],)
        rewards = {"task": report.rewards[0]}
        return Outcome(report.views[0], success=bool(report.winners), done=report.done, rewards=rewards)

    def out_of_turns(self) -> bool:
        return self.report.out_of_turns or super().out_of_turns()

    def visible_state(self) -> tuple[str, ...]:
        """The latest message alone, such as "higher", would give different states one key."""
        return self._seen

    def close(self) -> None:
        self.remote.close()
