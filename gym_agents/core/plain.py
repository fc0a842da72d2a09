"""Plays a Gymnasium text environment that knows nothing of this package."""

import copy
import inspect
import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import gymnasium
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec, load_env_creator

from gym_agents.core.actions import extract_action
from gym_agents.core.errors import GymAgentsError, InputError, require_count
from gym_agents.core.notes import warn_once
from gym_agents.core.options import parameters_of

DEFAULT_MAX_TURNS = 100
PLAIN_OPTIONS = ("max_turns", "success_at")
"""What `PlainEnv` takes, unless the environment has an option of that name itself."""

_NOT_TEXT = (spaces.Box, spaces.Dict, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete, spaces.Tuple)

Step = tuple[str, float, bool, bool, dict[str, Any]]


def tells_success(info: Mapping[str, Any]) -> bool:
    return "success" in info or "is_success" in info


class GymnasiumId:
    """Makes what Gymnasium has registered, and shows the options of the class behind it."""

    def __init__(self, spec: EnvSpec) -> None:
        self.spec = spec
        entry: Any = spec.entry_point
        parameters, takes_any = parameters_of(load_env_creator(entry) if isinstance(entry, str) else entry)
        named = [
            each.replace(kind=each.KEYWORD_ONLY, default=spec.kwargs.get(name, each.default))
            for name, each in parameters.items()
        ]
        others = [inspect.Parameter("_others", inspect.Parameter.VAR_KEYWORD)] if takes_any else []
        self.__signature__ = inspect.Signature(named + others)

    def __call__(self, **options: Any) -> gymnasium.Env[Any, Any]:
        # `PlainEnv` keeps the turn limit, since it also counts the actions that are refused.
        return gymnasium.make(self.spec.id, max_episode_steps=-1, disable_env_checker=True, **options)


class PlainEnv(gymnasium.Wrapper[str, str, str, str]):
    """Adds reply parsing, a turn limit and, on request, a measure of success. Rewards stay as they are."""

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        name: str,
        registered: EnvSpec | None = None,
        *,
        has_own_limit: bool = False,
        max_turns: int | None = None,
        success_at: float | None = None,
    ) -> None:
        super().__init__(env)
        if isinstance(space := getattr(env, "action_space", None), _NOT_TEXT):
            raise InputError(f"{name} is not a text environment: its actions are {type(space).__name__}.")
        if max_turns is not None:
            require_count("max_turns", max_turns)
        if success_at is not None and (type(success_at) not in (int, float) or not math.isfinite(success_at)):
            raise InputError(f"success_at must be a number, not {success_at!r}.")
        if registered and registered.nondeterministic:
            vars(env.unwrapped).setdefault("repeatable", False)
        chosen = max_turns or (registered.max_episode_steps if registered else None)
        self._name, self._is_limit_chosen = name, chosen is not None
        self.max_turns = chosen or (math.inf if has_own_limit else DEFAULT_MAX_TURNS)
        self._overrules = success_at is not None
        self.success_at = registered.reward_threshold if registered and success_at is None else success_at
        self._turn, self._earned, self._seen, self._reads_tags = 0, 0.0, "", False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        given = {} if options is None else {"options": options}
        observation, info = self.env.reset(seed=seed, **given)
        if not isinstance(observation, str):
            kind = type(observation).__name__
            raise InputError(f"{self._name} is not a text environment: it observes {kind}.")
        rules = f"{observation} {info.get('instructions', '')}"
        self._turn, self._earned, self._seen = 0, 0.0, observation
        self._reads_tags = "<action>" in rules or "<think>" in rules
        return observation, info

    def step(self, action: str) -> Step:
        observation, reward, terminated, truncated, info = self._play(
            action if self._reads_tags else extract_action(action)
        )
        self._turn, self._earned = self._turn + 1, self._earned + reward
        if not (terminated or truncated) and self._turn >= self.max_turns:
            truncated = True
            if not self._is_limit_chosen:
                warn_once(f"{self._name} was cut off after {self._turn} turns. -o max_turns=N changes that.")
        if not _are_parts_of(reward, info.get("rewards")):
            info.pop("rewards", None)
        if terminated or truncated:
            self._judge(info)
        return observation, reward, terminated, truncated, info

    def fork(self) -> Self:
        """This needs a `fork` of the environment's own."""
        inner: Any = self.env.unwrapped
        twin = copy.copy(self)
        twin.env = inner.fork()
        return twin

    def _play(self, action: str) -> Step:
        """A bad action must cost a turn. As an error it would go unscored, and flatter the agent."""
        try:
            observation, reward, terminated, truncated, info = self._step_inner(action)
        except (GymAgentsError, OSError):
            raise
        except Exception as error:
            # Many environments read more than their space allows, so it is asked only after a failure.
            if self._is_refusal(error, action):
                return f"That action is not valid.\n{self._seen}", 0.0, False, False, {"valid": False}
            raise
        self._seen = observation
        return observation, float(reward), bool(terminated), bool(truncated), dict(info)

    def _step_inner(self, action: str) -> tuple[Any, ...]:
        result: tuple[Any, ...] = self.env.step(action)
        if len(result) != 5:
            raise InputError(
                f"{self._name}.step() must return observation, reward, terminated, truncated and info, "
                f"and it returned {len(result)} values."
            )
        return result

    def _is_refusal(self, error: Exception, action: str) -> bool:
        space = getattr(self.env, "action_space", None)
        is_outside = space is not None and not space.contains(action)
        return is_outside or isinstance(error, ValueError | gymnasium.error.InvalidAction)

    def _judge(self, info: dict[str, Any]) -> None:
        if self.success_at is not None and (self._overrules or not tells_success(info)):
            info["success"] = self._earned >= self.success_at - 1e-9
        elif not tells_success(info):
            warn_once(
                f"{self._name} ended an episode without saying whether it was a success, so go by the "
                "reward. With -o success_at=R, a return of R or more is a success."
            )


def _are_parts_of(reward: float, parts: object) -> bool:
    """In another author's `info`, `rewards` may mean something else, and must not replace the reward."""
    if not isinstance(parts, Mapping) or not all(isinstance(part, Real) for part in parts.values()):
        return False
    return math.isclose(sum(parts.values()), reward, abs_tol=1e-9)
