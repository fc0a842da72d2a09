"""`Browser-v0`: tasks on a site of the user's own."""

import os
from pathlib import Path
from typing import Any

from gym_agents.core.env import Outcome
from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.core.records import splits_of
from gym_agents.envs.web.browser.actions import Action
from gym_agents.envs.web.browser.opening import Opening, origin_of
from gym_agents.envs.web.browser.view import PageView
from gym_agents.envs.web.env import BrowserEnv, Verdict
from gym_agents.envs.web.own_site.resetting import Hook, given_hook, post_to
from gym_agents.envs.web.own_site.task_file import Task, read_task_file


class OwnSite(BrowserEnv):
    """A task is done as soon as all its checks hold. One that checks an answer waits for the answer."""

    max_turns = 30
    task: Task

    def __init__(
        self, tasks: str | os.PathLike[str], reset: str | Hook | None = None, **options: Any
    ) -> None:
        self._path = Path(tasks).expanduser()
        self._file = file = read_task_file(self._path)
        contents = [(task.goal, task.checks) for task in file.tasks]
        splits = dict(zip(file.tasks, splits_of([task.split for task in file.tasks], contents), strict=True))
        self._allow_splits(splits.values())
        super().__init__(**options)
        self.use_tasks(file.tasks, splits.__getitem__)
        self._hooks = [post_to(file.reset)] if file.reset else []
        if reset is not None:
            self._hooks.append(given_hook(reset))
        self.fingerprint = file.fingerprint
        self.repeatable = file.repeatable
        # A fork would reset, and then share, the state of the site that its original is using.
        self.forkable = file.repeatable and not self._hooks
        self.has_oracle = all(task.solution for task in self._tasks or ())

    def opening(self) -> Opening:
        for hook in self._hooks:
            # The last episode's page could otherwise write to the site after it has been reset.
            self.tab.leave()
            hook(self.task.id)
        self.task_type = self.task.id
        self._steps_followed: int | None = 0
        return Opening(self._file.folder, self.task.start, self._file.origins)

    def start(self) -> str:
        observation = super().start()
        if self.view.status >= 400:
            fault = InputError if self.view.status == 404 else InfrastructureError
            raise fault(f"{self._place()}: its start page, {self.view.url}, has status {self.view.status}.")
        if self.task.checks.hold(self.view, None):
            raise InputError(
                f"{self._place()}: its checks hold on the start page, so doing nothing would be paid. "
                "Check for more, or reset the site."
            )
        return observation

    def goal(self) -> str:
        return self.task.goal

    def act(self, action: str) -> Outcome:
        expected = self._next_step()
        outcome = super().act(action)
        if (taken := self.parse(action)) == expected:
            self._steps_followed = (self._steps_followed or 0) + 1
        else:
            self._steps_followed = 0 if taken == self._restart() else None
        return outcome

    def judge(self, view: PageView, answer: str | None) -> Verdict | None:
        return Verdict(True) if self.task.checks.hold(view, answer) else None

    def oracle(self) -> str:
        """It follows the task's solution. Once that has been left, it goes back to the start page."""
        if not self.task.solution:
            raise InputError(f"{self._place()} has no solution, so there is no oracle.")
        if self._steps_followed is None:
            return str(self._restart())
        return str(self._next_step() or self.noop())

    def _next_step(self) -> Action | None:
        remaining = () if self._steps_followed is None else self.task.solution[self._steps_followed :]
        return remaining[0].on(self.view) if remaining else None

    def _restart(self) -> Action:
        home, start = self._file.origins[0], self.task.start
        return Action("goto", text=start.removeprefix(home) if origin_of(start) == home else start)

    def _place(self) -> str:
        return f"{self._path}, task {self.task.id!r}"
