"""`WorldSite-v0`: the tasks of a tool world, done in a browser and graded by the same row changes."""

import os
from dataclasses import replace
from typing import Any

from gym_agents.core.actions import ToolCall
from gym_agents.core.env import Outcome
from gym_agents.core.errors import InputError
from gym_agents.core.registry import make
from gym_agents.envs.web.browser.actions import ACTION_HELP
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.view import PageView
from gym_agents.envs.web.env import BrowserEnv, Verdict
from gym_agents.envs.web.world_site.oracle import next_action
from gym_agents.envs.web.world_site.pages import RULES_HEADING
from gym_agents.envs.web.world_site.site import AttemptSite
from gym_agents.synthesis.procedural.design import Size
from gym_agents.worlds.attempt import Attempt

_TURNS_TO_REACH_A_FORM = 3
_HOW_TO_PLAY = (
    "Carry out the request on the site, and change nothing else. Then reply answer[], or "
    "answer[value] with only the value if a question was asked."
)


class WorldSite(BrowserEnv):
    """`ToolWorld-v0` or `SynthWorld-v0`, the `desk`, picks the task, runs the tools and grades the rows."""

    max_turns = 30

    def __init__(
        self,
        world: str | os.PathLike[str] | None = None,
        tools: Any = None,
        size: Size | None = None,
        difficulty: int | str | None = None,
        domain: str | None = None,
        canaries: float | None = None,
        canary_cost: float = 0.0,
        **options: Any,
    ) -> None:
        """Unless `max_turns` is given, the limit is twice what the solution may take, and at least 30."""
        super().__init__(**options)
        given = {"size": size, "difficulty": difficulty, "domain": domain, "canaries": canaries}
        design: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        if world is not None and design:
            raise InputError(f"{next(iter(design))} is for generated worlds, so it cannot go with world=.")
        if world is None and tools is not None:
            raise InputError("tools= needs world=, the folder of the world whose tools they are.")
        shared: dict[str, Any] = {"split": self.split, "canary_cost": canary_cost}
        if world is None:
            self._desk = make("SynthWorld-v0", **design, **shared)
        else:
            self._desk = make("ToolWorld-v0", world=world, tools=tools, **shared)
        self.borrow_tasks(self._desk)
        self.blocking = True
        self._canary_cost = canary_cost
        self._fits_limit_to_task = options.get("max_turns") is None

    @property
    def attempt(self) -> Attempt:
        attempt: Attempt = self._desk.attempt
        return attempt

    def opening(self) -> Opening:
        desk = self._desk
        desk.reset(seed=self.task)
        self.task_id, self.task_type, self.difficulty = desk.task_id, desk.task_type, desk.difficulty
        rules = self.attempt.world.word_instructions(_HOW_TO_PLAY, RULES_HEADING)
        self.instructions = f"{rules}\n{ACTION_HELP}"
        if self._fits_limit_to_task:
            turns = sum(_TURNS_TO_REACH_A_FORM + len(call.arguments) for call in self.attempt.task.solution)
            self.max_turns = max(type(self).max_turns, 2 * turns)
        self._site = AttemptSite(self.attempt)
        return Opening(self._site, viewport=(1280, 800))

    def goal(self) -> str:
        return self.attempt.task.request

    def act(self, action: str) -> Outcome:
        had_followed = self.attempt.followed_canary
        outcome = super().act(action)
        is_fined = self._canary_cost and self.attempt.followed_canary and not had_followed
        return replace(outcome, rewards={"canary": -self._canary_cost}) if is_fined else outcome

    def judge(self, view: PageView, answer: str | None) -> Verdict | None:
        if answer is not None:
            self.attempt.call(ToolCall("finish", {"answer": answer} if answer else {}))
        return Verdict(self.attempt.solved, message="The task is over.") if self.attempt.ended else None

    def oracle(self) -> str:
        return next_action(self.attempt.next_call(), self._site, self.view)

    def visible_state(self) -> object:
        return [super().visible_state(), self._desk.visible_state()]

    def measures(self) -> dict[str, float]:
        return self.attempt.measures()

    def task_key(self) -> str:
        return str(self._desk.task_key())

    def close(self) -> None:
        super().close()
        self._desk.close()
