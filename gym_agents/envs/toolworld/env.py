"""How any tool world is played. Subclasses say where worlds come from."""

import copy
import json
from typing import Self

from gym_agents.core.actions import ToolCall, parse_tool_call
from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, InvalidAction
from gym_agents.core.hashing import digest
from gym_agents.core.space import AnyText
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.changes import canonical
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World


class WorldEnv(TextEnv):
    """One tool call a turn. `finish` or `refuse` ends the episode, and only then is it graded."""

    max_turns = 20
    blocking = False
    _attempt: Attempt | None = None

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
        return task.request

    def act(self, action: str) -> Outcome:
        try:
            result = self.attempt.call(parse_tool_call(action))
        except InvalidAction as error:
            return Outcome(f"Error: {error}", valid=False)
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        return Outcome(text, success=self.attempt.solved, done=self.attempt.ended)

    def oracle(self) -> str:
        return str(self.attempt.next_call())

    def noop(self) -> str:
        return str(ToolCall("finish"))

    def visible_state(self) -> object:
        attempt = self.attempt
        return [self.task_id, attempt.ended, *canonical(attempt.world.spec, attempt.database.changes())]

    def measures(self) -> dict[str, float]:
        return self.attempt.measures()

    def task_key(self) -> str:
        return digest(f"{self.instructions}\n{self.attempt.task.request}\n{self.attempt.task.setup}")

    def fork(self) -> Self:
        twin = copy.copy(self)
        twin._attempt = self.attempt.fork()
        twin._moves = list(self._moves)
        twin.np_random = copy.deepcopy(self.np_random)
        twin.observation_space, twin.action_space = AnyText(), AnyText()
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
