"""A served environment as a local one."""

import copy
from typing import Any, Self

import gymnasium

from gym_agents.core.errors import InputError, ReplayError
from gym_agents.core.space import AnyText
from gym_agents.serve.link import Link, Payload
from gym_agents.serve.messages import BRIEFING


class Remote:
    """What `eval` and the trainers read from an environment, as far as a server tells it."""

    has_oracle = False
    forkable = False
    blocking = True

    def __init__(self, link: Link) -> None:
        self._link = link
        self.split = link.split
        self.num_tasks: int | None = link.details["splits"][link.split]
        self.repeatable: bool = link.details["repeatable"]
        self.has_splits: bool = link.details["has_splits"]
        self.fingerprint = f"{link.name}{link.details['fingerprint']}"

    def close(self) -> None:
        self._link.close()


class RemoteEnv(Remote, gymnasium.Env[str, str]):
    """A Gymnasium environment that a server plays. `connect` makes one.

    A failure of the server, of its environment or of the network raises `InfrastructureError`.
    """

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.observation_space, self.action_space = AnyText(), AnyText()
        self.forkable = self.repeatable
        self._seed = 0
        self._actions: list[str] = []
        self._latest: Payload | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        self._seed = int(self.np_random.integers(2**31)) if seed is None else seed
        self._actions, self._latest = [], None
        self._latest = self._link.reset(self._seed)
        return _view(self._latest)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if self._latest is None or self._latest["done"]:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset() first.")
        self._latest = None
        self._latest = payload = self._link.step(action)
        self._actions.append(action)
        (text, info), truncated = _view(payload), payload["metadata"]["truncated"]
        return text, payload["reward"], payload["done"] and not truncated, truncated, info

    def fork(self) -> Self:
        """Copy this state by replaying it on another connection."""
        if not self.forkable:
            raise InputError(f"{self._link.name} is not repeatable, so it cannot be forked.")
        if self._latest is None:
            raise InputError("Call reset() before fork().")
        twin = type(self)(Link(self._link.url, self.split, self._link.timeout))
        twin.reset(seed=self._seed)
        for action in self._actions:
            if twin._latest and not twin._latest["done"]:
                twin.step(action)
        if twin._latest is None or _state(twin._latest) != _state(self._latest):
            twin.close()
            raise ReplayError(f"{self._link.name} cannot be forked: its replay diverged.")
        twin.np_random = copy.deepcopy(self.np_random)
        return twin

    def close(self) -> None:
        self._latest = None
        super().close()


def connect(url: str, split: str | None = None, timeout: float = 600.0) -> Any:
    """Play what `gym-agents serve` serves: a Gymnasium environment, or for a whole game an AEC one.

    The token comes from `GYM_AGENTS_TOKEN`. `timeout` is the longest wait for one answer, in seconds.
    """
    link = Link(url, split, timeout)
    if link.details["seats"] is None:
        return RemoteEnv(link)
    from gym_agents.serve.client_game import RemoteGame

    return RemoteGame(link)


def _view(payload: Payload) -> tuple[str, dict[str, Any]]:
    observation = payload["observation"]
    briefing = {name: observation[name] for name in BRIEFING if name in observation}
    return observation["text"], payload["metadata"]["info"] | briefing


def _state(payload: Payload) -> object:
    text, info = _view(payload)
    return text, info.get("state_key"), payload["reward"], payload["done"]
