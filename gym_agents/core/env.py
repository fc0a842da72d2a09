"""The base class of single-agent environments."""

import copy
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import gymnasium

from gym_agents.core.actions import extract_action
from gym_agents.core.base import EnvBase
from gym_agents.core.errors import InputError, InvalidAction, returned
from gym_agents.core.space import AnyText


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one action led to."""

    observation: str
    success: bool = False
    """The task is fully solved. This ends the episode and pays `rewards["task"] = 1`."""
    done: bool = False
    valid: bool = True
    rewards: Mapping[str, float] = field(default_factory=dict)
    """Named reward parts. A `task` part given here replaces the default one."""


class TextEnv(EnvBase, gymnasium.Env[str, str]):
    """A Gymnasium environment over text.

    An author writes `generate` (or calls `use_tasks`), `start`, `act` and `oracle`, and gets seeding,
    splits, the turn limit, reply parsing, the standard `info` and `fork`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's own attribute)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.observation_space = AnyText()
        self.action_space = AnyText()
        self._running = False
        self._observation = ""
        self._last_valid_observation = ""

    def start(self) -> str:
        """Set up the state for `self.task`, and return the first observation."""
        raise NotImplementedError(f"{type(self).__name__} must define start().")

    def act(self, action: str) -> Outcome:
        """Apply an action. Raise `InvalidAction` to refuse it with a message."""
        raise NotImplementedError(f"{type(self).__name__} must define act().")

    def oracle(self) -> str:
        """Give a good next action from this state."""
        raise InputError(f"{type(self).__name__} has no oracle.")

    has_oracle = False

    def noop(self) -> str:
        """Give the action that does nothing, or gives up if the rules have a way to."""
        return ""

    def choices(self) -> Sequence[str] | None:
        """List the actions open now, where they are finite."""
        return None

    def visible_state(self) -> object:
        """Give the plain data behind `state_key`: no turn count and no secret."""
        return self._last_valid_observation

    def measures(self) -> Mapping[str, float]:
        """Give named figures about an episode that has just ended. They are reported, and pay nothing."""
        return {}

    def artifacts(self) -> Mapping[str, str]:
        """Give what the episode has made, such as a patch, as named texts. A run stores them.

        This is asked once the episode is over, which may be because the agent filled its context.
        """
        return {}

    def fork(self) -> Self:
        """Copy this state into an independent environment."""
        twin: Self = self._fork_by_replay()
        twin.np_random = copy.deepcopy(self.np_random)
        return twin

    def shallow_fork(self) -> Self:
        """Copy all but a subclass's own attributes, which stay shared. A cheap `fork` begins with this."""
        self._require_reset("fork")
        twin = copy.copy(self)
        twin._moves, twin.np_random = list(self._moves), copy.deepcopy(self.np_random)
        twin.observation_space, twin.action_space = AnyText(), AnyText()
        return twin

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        self._running = False
        self._begin_task(int(self.np_random.integers(2**31)) if seed is None else seed)
        self._observation = self._last_valid_observation = returned(self.start(), str, "start")
        self._running = True
        info = self._standard_info(self.visible_state(), self.choices())
        self._moves.append((None, (self._observation, info["state_key"], self.task_key())))
        info["instructions"] = self.instructions
        if self.tools:
            info["tools"] = json.loads(json.dumps(self.tools))
        return self._observation, info

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset() first.")
        self.turn += 1
        outcome = self._outcome_of(action)
        self._observation = outcome.observation
        if outcome.valid:
            self._last_valid_observation = outcome.observation
        success = bool(outcome.success)
        terminated = success or bool(outcome.done)
        truncated = not terminated and self.out_of_turns()
        self._running = not (terminated or truncated)
        rewards = {"task": float(success)} | {name: float(part) for name, part in outcome.rewards.items()}
        reward = sum(rewards.values())
        info = self._standard_info(self.visible_state(), self.choices())
        info.update(valid=bool(outcome.valid), success=success, rewards=rewards)
        if not self._running and (measures := self.measures()):
            info["measures"] = {name: float(value) for name, value in measures.items()}
        self._moves.append((action, (outcome.observation, info["state_key"], reward, terminated)))
        return outcome.observation, reward, terminated, truncated, info

    def render(self) -> Any:
        return self._observation if self.render_mode == "ansi" else None

    def _outcome_of(self, reply: object) -> Outcome:
        if not isinstance(reply, str):
            return Outcome(f"An action must be text, not {type(reply).__name__}.", valid=False)
        try:
            outcome = self.act(extract_action(reply))
        except InvalidAction as error:
            return Outcome(str(error), valid=False)
        return returned(outcome, Outcome, "act")
