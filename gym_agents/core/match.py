"""One way to drive a Gymnasium, AEC or Parallel environment, ours or anyone's."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import gymnasium

from gym_agents.core.base import EnvBase
from gym_agents.core.env import TextEnv
from gym_agents.core.episode import SOLO_SEAT, Ending
from gym_agents.core.errors import InputError, returned
from gym_agents.core.plain import PlainEnv, tells_success

RewardsBySeat = dict[str, dict[str, float]]


class Match(ABC):
    """An episode in play. The `movers` reply together, and `step` moves on to the next ones."""

    observations: dict[str, str]
    infos: dict[str, dict[str, Any]]
    movers: tuple[str, ...]
    ending: Ending | None

    def __init__(self, env: Any) -> None:
        self.env = env

    @staticmethod
    def of(env: Any) -> "Match":
        """Wrap an environment of any of the three standard forms."""
        if isinstance(env, gymnasium.Env):
            return _SoloMatch(env)
        from pettingzoo import AECEnv, ParallelEnv

        if isinstance(env, AECEnv):
            return _TurnMatch(env)
        if isinstance(env, ParallelEnv):
            return _ParallelMatch(env)
        raise InputError(f"{type(env).__name__} is neither a Gymnasium nor a PettingZoo environment.")

    @property
    def seats(self) -> tuple[str, ...]:
        return tuple(self.env.possible_agents)

    @property
    def is_game(self) -> bool:
        return not isinstance(self, _SoloMatch)

    @abstractmethod
    def reset(self, seed: int) -> None:
        """Start the episode that a seed names."""

    @abstractmethod
    def step(self, replies: Mapping[str, str]) -> RewardsBySeat:
        """Play the movers' replies, and return the reward parts that each seat earned."""

    def declared(self, name: str, default: Any = None) -> Any:
        """Read an attribute that our base classes have and other environments may lack."""
        return getattr(self.env.unwrapped, name, default)

    @property
    def has_oracle(self) -> bool:
        return bool(self.declared("has_oracle", self.declared("oracle") is not None))

    @property
    def forkable(self) -> bool:
        return bool(self.declared("forkable", self.declared("fork") is not None))

    def oracle(self, seat: str) -> str:
        if not self.has_oracle:
            raise InputError(f"{type(self.env.unwrapped).__name__} has no oracle.")
        return returned(self._ask("oracle", seat), str, "oracle")

    def noop(self, seat: str) -> str:
        return self._ask("noop", seat) if self.declared("noop") else ""

    @property
    def supporting_seats(self) -> tuple[str, ...]:
        return tuple(self.declared("supporting_seats", ()))

    def cast(self, casting: Mapping[str, str]) -> None:
        """Choose scripts by seat, before a reset."""
        for seat, name in casting.items():
            if self.declared("cast") is None:
                raise InputError(f"{type(self.env.unwrapped).__name__} has no scripts.")
            if (chosen := self.declared("casting").get(seat, name)) != name:
                raise InputError(f"{seat} cannot follow both {chosen!r} and {name!r}.")
            self.declared("cast")(seat, name)

    def script(self, seat: str) -> str:
        return self._ask("script", seat)

    def succeeded(self, seat: str) -> bool:
        info = self.infos.get(seat, {})
        return bool(info.get("success", info.get("is_success", False)))

    def judged(self, seat: str) -> bool:
        """Say whether the environment told if the seat succeeded. One that is not ours may never tell."""
        return isinstance(self.env.unwrapped, EnvBase) or tells_success(self.infos.get(seat, {}))

    def artifacts(self) -> dict[str, dict[str, str]]:
        """Give what each seat has made. Only our classes are asked: in others the name may mean anything."""
        env = self.env.unwrapped
        if not self.is_game:
            return {SOLO_SEAT: dict(env.artifacts())} if isinstance(env, TextEnv) else {}
        from gym_agents.core.game import TextGame
        from gym_agents.core.parallel import ParallelGame

        seats = self.seats if isinstance(env, TextGame | ParallelGame) else ()
        return {seat: dict(env.artifacts(seat)) for seat in seats}

    def fork(self) -> Self:
        if not self.forkable:
            raise InputError(f"{type(self.env.unwrapped).__name__} does not promise forks.")
        twin = copy.copy(self)
        twin.env = (self.env if isinstance(self.env, PlainEnv) else self.env.unwrapped).fork()
        twin.observations = dict(self.observations)
        twin.infos = copy.deepcopy(self.infos)
        return twin

    def close(self) -> None:
        self.env.close()

    def _ask(self, method: str, seat: str) -> str:
        action: str = self.declared(method)(*([seat] if self.is_game else []))
        return action

    def _parts(self, seat: str, reward: float) -> dict[str, float]:
        return dict(self.infos[seat].get("rewards") or {"task": float(reward)})


class _SoloMatch(Match):
    @property
    def seats(self) -> tuple[str, ...]:
        return (SOLO_SEAT,)

    def reset(self, seed: int) -> None:
        observation, info = self.env.reset(seed=seed)
        self.observations, self.infos = {SOLO_SEAT: observation}, {SOLO_SEAT: info}
        self.movers, self.ending = self.seats, None

    def step(self, replies: Mapping[str, str]) -> RewardsBySeat:
        observation, reward, terminated, truncated, info = self.env.step(replies[SOLO_SEAT])
        self.observations, self.infos = {SOLO_SEAT: observation}, {SOLO_SEAT: info}
        if terminated or truncated:
            self.movers, self.ending = (), Ending.TERMINATED if terminated else Ending.TRUNCATED
        return {SOLO_SEAT: self._parts(SOLO_SEAT, reward)}


class _ParallelMatch(Match):
    def reset(self, seed: int) -> None:
        observations, infos = self.env.reset(seed=seed)
        self.observations, self.infos = dict(observations), dict(infos)
        self.movers, self.ending = tuple(self.env.agents), None

    def step(self, replies: Mapping[str, str]) -> RewardsBySeat:
        observations, rewards, terminations, _, infos = self.env.step(dict(replies))
        self.observations, self.infos = self.observations | observations, self.infos | infos
        self.movers = tuple(self.env.agents)
        if not self.movers:
            self.ending = Ending.TERMINATED if any(terminations.values()) else Ending.TRUNCATED
        return {seat: self._parts(seat, reward) for seat, reward in rewards.items()}


class _TurnMatch(Match):
    def reset(self, seed: int) -> None:
        self.env.reset(seed=seed)
        self.observations, self.infos, self.ending = {}, {}, None
        self._look()
        self._find_movers()

    def step(self, replies: Mapping[str, str]) -> RewardsBySeat:
        for seat in self.movers:
            self.env.step(replies[seat])
        self._look()
        earned = {seat: self._parts(seat, reward) for seat, reward in self.env.rewards.items()}
        self._find_movers()
        return earned

    def _look(self) -> None:
        self.observations = self.observations | {seat: self.env.observe(seat) for seat in self.env.agents}
        self.infos = self.infos | self.env.infos

    def _find_movers(self) -> None:
        env = self.env
        terminated = False
        while env.agents and (env.terminations[env.agent_selection] or env.truncations[env.agent_selection]):
            terminated |= env.terminations[env.agent_selection]
            env.step(None)
        if env.agents:
            self.movers = tuple(self.declared("waiting") or [env.agent_selection])
        else:
            self.movers, self.ending = (), Ending.TERMINATED if terminated else Ending.TRUNCATED
