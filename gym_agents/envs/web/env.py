"""The base class of environments that are played in the browser."""

import contextlib
import io
import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import (
    InputError,
    require_choice,
    require_count,
    require_extra,
    require_seconds,
)
from gym_agents.envs.web.browser.actions import ACTION_HELP, Action, parse_action
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.tab import Tab
from gym_agents.envs.web.browser.view import PageView


@dataclass(frozen=True, slots=True)
class Verdict:
    """The end of an episode."""

    success: bool
    reward: float | None = None
    """The `task` part, where it is not simply 1 for success and 0 otherwise."""
    message: str = ""


class BrowserEnv(TextEnv):
    """An author writes `generate` (or calls `use_tasks`), `opening`, `goal` and `judge`.

    The browser starts at the first reset, not when the environment is made.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 1}  # noqa: RUF012
    instructions = ACTION_HELP
    default_concurrency = 4

    def __init__(
        self,
        *,
        trace: str | os.PathLike[str] | None = None,
        timeout: float = 20.0,
        max_characters: int = 8000,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if render_mode is not None:
            require_choice("render mode", render_mode, self.metadata["render_modes"])
        if render_mode == "rgb_array":
            require_extra("web", "PIL")
        require_seconds("timeout", timeout)
        require_count("max_characters", max_characters, 1000)
        self.require_installed()
        self.render_mode = render_mode
        self.tab = Tab(timeout=timeout, max_characters=max_characters)
        self._traces = None if trace is None else Path(trace).expanduser()

    @staticmethod
    def require_installed() -> None:
        require_browser()

    def opening(self) -> Opening:
        """Set up the state for `self.task`, and say what the browser opens."""
        raise NotImplementedError(f"{type(self).__name__} must define opening().")

    def goal(self) -> str:
        """Word the task. It heads the first observation, and is asked for once the start page has loaded."""
        raise NotImplementedError(f"{type(self).__name__} must define goal().")

    def judge(self, view: PageView, answer: str | None) -> Verdict | None:
        """Judge after each valid action; `None` plays on. An answer always ends the episode."""
        raise NotImplementedError(f"{type(self).__name__} must define judge().")

    def parse(self, action: str) -> Action:
        """Read an action. A subclass may take other forms too, or refuse some with `InvalidAction`."""
        return parse_action(action)

    @property
    def view(self) -> PageView:
        return self.tab.view

    def start(self) -> str:
        view = self.tab.open(self.opening(), trace=self._trace_file())
        return f"Task: {self.goal()}\n\n{view.text}"

    def act(self, action: str) -> Outcome:
        parsed = self.parse(action)
        answer = parsed.text if parsed.verb == "answer" else None
        # An answer looks again too, so that it is never scored on a browser that has died.
        view = self.tab.perform(parsed) if answer is None else self.tab.observe()
        verdict = self.judge(view, answer)
        if verdict is None and answer is None:
            return Outcome(view.text)
        verdict = verdict or Verdict(False)
        message = verdict.message or ("The task is done." if verdict.success else "The task has failed.")
        rewards = {} if verdict.reward is None else {"task": verdict.reward}
        return Outcome(message, success=verdict.success, done=True, rewards=rewards)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super().step(action)
        if not info["valid"]:
            self.tab.require_alive()
        if self._traces and (terminated or truncated):
            self.tab.save_trace()
        return observation, reward, terminated, truncated, info

    def noop(self) -> str:
        return "answer[]"

    def visible_state(self) -> object:
        view = self.view
        return [self.goal(), view.url, view.parts, min(view.part, len(view.parts) - 1)]

    def screenshot(self) -> bytes:
        """Give the viewport as a PNG."""
        return self.tab.screenshot()

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            return super().render()
        from PIL import Image

        return np.array(Image.open(io.BytesIO(self.screenshot())).convert("RGB"))

    def close(self) -> None:
        self.tab.close()

    def _trace_file(self) -> Path | None:
        """Claim a name that no other episode has, in this process or another."""
        if self._traces is None:
            return None
        stem = re.sub(r"[^\w.-]", "_", self.task_id)
        paths = (self._traces / f"{stem}-{count}.zip" for count in itertools.count(1))
        try:
            self._traces.mkdir(parents=True, exist_ok=True)
            while True:
                with contextlib.suppress(FileExistsError):
                    (path := next(paths)).touch(exist_ok=False)
                    return path
        except OSError as error:
            raise InputError(f"Traces cannot be saved in {self._traces}: {error.strerror}.") from None
