"""`MiniWoB-v0`: small web tasks, each graded by its own page."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from gym_agents.core.errors import (
    InfrastructureError,
    InputError,
    InvalidAction,
    require_choice,
)
from gym_agents.core.hashing import derive_seed
from gym_agents.envs.web.browser.actions import ACTION_HELP, Action
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.view import PageView
from gym_agents.envs.web.env import BrowserEnv, Verdict
from gym_agents.envs.web.miniwob.catalog import BEYOND_TEXT, pages_folder, task_names
from gym_agents.envs.web.miniwob.solvers import SOLVERS

STEP_SECONDS = 1.0
"""The page time that an action takes: enough for menus to open and suggestions to appear."""

_VIEWPORT = (332, 214)
_LEAVING = ("goto", "back")


@dataclass(frozen=True, slots=True)
class Problem:
    page: str
    seed: int


class MiniWoB(BrowserEnv):
    """Seeds go round the chosen pages in turn, and each draws a new problem on its page."""

    instructions = "\n".join(
        "answer[]  gives up" if line.startswith("answer") else line
        for line in ACTION_HELP.splitlines()
        if not line.startswith(_LEAVING)
    )
    # A page draws its own problem, so two seeds can draw the same, and no split can be promised.
    has_splits = False
    task: Problem

    def __init__(
        self,
        task: str | Sequence[str] = "all",
        reward: Literal["score", "success"] = "success",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        require_choice("reward", reward, ["score", "success"])
        self._pages, self._pays_score = _chosen(task), reward == "score"
        self.has_oracle = all(page in SOLVERS for page in self._pages)

    @staticmethod
    def require_installed() -> None:
        pages_folder()
        require_browser()

    def draw(self, seed: int) -> Problem:
        count, index = divmod(seed, len(self._pages))
        return Problem(self._pages[index], derive_seed("miniwob", self.split, count) % 2**31)

    def opening(self) -> Opening:
        self.task_type = self.task.page
        arguments = json.dumps([self.task.seed, "test" if self.split == "test" else "train"])
        return Opening(
            pages_folder(),
            f"/miniwob/{self.task.page}.html",
            script=f"((seed, dataMode) => {{\n{_script()}\n}})(...{arguments});",
            step_seconds=STEP_SECONDS,
            viewport=_VIEWPORT,
        )

    def goal(self) -> str:
        return str(self._report()["goal"])

    def parse(self, action: str) -> Action:
        parsed = super().parse(action)
        if parsed.verb in _LEAVING:
            raise InvalidAction("This task has only the one page.")
        return parsed

    def judge(self, view: PageView, answer: str | None) -> Verdict | None:
        if not self._report()["done"]:
            return None
        raw = self._raw_reward()
        return Verdict(raw >= 1 - 1e-9, min(max(raw, 0.0), 1.0) if self._pays_score else None)

    def measures(self) -> Mapping[str, float]:
        return {"raw_reward": self._raw_reward()}

    def oracle(self) -> str:
        """A script that reads the goal and the tree, as an agent would."""
        if self.task.page not in SOLVERS:
            raise InputError(
                f"{self.task.page} has no oracle. task='scripted' plays the pages that have one."
            )
        return SOLVERS[self.task.page](self.goal(), self.view)

    def _raw_reward(self) -> float:
        """The page's reward before it is scaled by time. A page that divides by zero gives none."""
        return float(self._report()["reward"] or 0)

    def _report(self) -> dict[str, Any]:
        if not isinstance(report := self.view.report, dict):
            raise InfrastructureError(f"The page of {self.task.page} is not running its episode.")
        return report


def _chosen(task: str | Sequence[str]) -> list[str]:
    groups = {
        "all": task_names(),
        "text": [name for name in task_names() if name not in BEYOND_TEXT],
        "scripted": [name for name in task_names() if name in SOLVERS],
    }
    names = task.split(",") if isinstance(task, str) else task
    if not isinstance(names, Sequence) or not names:
        raise InputError(f"task must be a name, or a list of names, not {task!r}.")
    pages: list[str] = []
    for given in names:
        name = str(given).strip().removeprefix("miniwob/").removesuffix("-v1")
        require_choice("MiniWoB task", name, [*groups, *task_names()])
        pages += groups.get(name, [name])
    return list(dict.fromkeys(pages))


@functools.cache
def _script() -> str:
    return Path(__file__).with_name("episode.js").read_text("utf-8")
