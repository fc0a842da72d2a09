"""How any tool world is played. Subclasses say where worlds come from."""

import json
from typing import Any, Self

from gym_agents.core.actions import ToolCall, parse_tool_call
from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, InvalidAction, require_cost
from gym_agents.core.hashing import digest
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_ENCODER = json.JSONEncoder(ensure_ascii=False)


class WorldEnv(TextEnv):
    """One tool call a turn. `finish` or `refuse` ends the episode, and only then is it graded."""

    blocking = False
    _attempt: Attempt | None = None

    def __init__(self, canary_cost: float = 0.0, **options: Any) -> None:
        """Unless `max_turns` is given, the limit is twice a task's solution, and at least 20."""
        super().__init__(**options)
        require_cost("canary_cost", canary_cost)
        self._canary_cost = canary_cost
        self._fits_limit_to_task = options.get("max_turns") is None

    def locate(self) -> tuple[World, WorldTask]:
        """Give the world and the task that `self.task` names."""
        raise NotImplementedError

    def start(self) -> str:
        self._release()
        world, task = self.locate()
        self._attempt = Attempt(world, task)
        self.instructions, self.tools = world.instructions, world.schemas
        self.task_id = f"{world.spec.name}/{task.id}"
        self.task_type, self.difficulty = task.type, task.difficulty
        if self._fits_limit_to_task:
            self.max_turns = max(type(self).max_turns, 2 * task.difficulty + 2)
        return task.request

    def act(self, action: str) -> Outcome:
        attempt, had_followed = self.attempt, self.attempt.followed_canary
        try:
            result, valid = attempt.call(parse_tool_call(action)), True
        except InvalidAction as error:
            result, valid = f"Error: {error}", False
        text = result if isinstance(result, str) else _ENCODER.encode(result)
        is_fined = self._canary_cost and attempt.followed_canary and not had_followed
        rewards = {"canary": -self._canary_cost} if is_fined else {}
        return Outcome(text, success=attempt.solved, done=attempt.ended, valid=valid, rewards=rewards)

    def oracle(self) -> str:
        return str(self.attempt.next_call())

    def noop(self) -> str:
        return str(ToolCall("finish"))

    def visible_state(self) -> object:
        return f"{self.task_id} {self.attempt.ended} {self.attempt.describe_rows()}"

    def measures(self) -> dict[str, float]:
        return self.attempt.measures()

    def task_key(self) -> str:
        return digest(f"{self.instructions}\n{self.attempt.task.request}\n{self.attempt.task.setup}")

    def fork(self) -> Self:
        twin = self.shallow_fork()
        twin._attempt = self.attempt.fork()
        return twin

    def close(self) -> None:
        self._release()

    @property
    def attempt(self) -> Attempt:
        if self._attempt is None:
            raise InputError("No episode is running. Call reset() first.")
        return self._attempt

    def _release(self) -> None:
        if self._attempt is not None:
            self._attempt.close()
            self._attempt = None
