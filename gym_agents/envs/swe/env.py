"""`SWE-v0`: resolve an issue in a repository, or find where it must be resolved."""

import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from gym_agents.core.actions import ToolCall, parse_tool_call
from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import (
    InputError,
    InvalidAction,
    require_choice,
    require_count,
    require_seconds,
)
from gym_agents.core.hashing import digest
from gym_agents.envs.swe import actions
from gym_agents.envs.swe.locating import read_locations, reference_locations, scores
from gym_agents.envs.swe.oracle import Notes, next_in_fixing, next_in_locating
from gym_agents.envs.swe.selection import PROJECTS, given_path, playable, refuse_visible_answers, with_options
from gym_agents.envs.swe.tools import INSTRUCTIONS, TOOLS, checked_arguments
from gym_agents.envs.swe.workspace import Workspace
from gym_agents.repos.catalog import read_catalog
from gym_agents.repos.grader import MAX_PATCH_CHARACTERS, Grader, Verdict
from gym_agents.repos.instances import Instance
from gym_agents.repos.patches import write_patch
from gym_agents.repos.problem import load_problem
from gym_agents.repos.runtime import Runtime, checked_venv
from gym_agents.repos.tree import Changes, Tree
from gym_agents.sandbox import Limits
from gym_agents.sandbox.opening import require_sandbox

_FILES_LISTED = 40
_ACTIONS: dict[str, Callable[..., str]] = {
    each.__name__: each
    for each in (actions.shell, actions.view, actions.edit, actions.search, actions.definition)
}


class SWE(TextEnv):
    """The agent works in one sandbox. Its patch is graded in another."""

    max_turns = 50
    default_concurrency = 4
    repeats_observations = False
    task: Instance

    def __init__(
        self,
        instances: str | os.PathLike[str] | None = None,
        repository: str | os.PathLike[str] | None = None,
        mode: Literal["fix", "locate"] = "fix",
        sandbox: str = "bubblewrap",
        pull: bool = False,
        venv: str | os.PathLike[str] | None = None,
        test_cmd: str | None = None,
        junit_xml: str | None = None,
        test_runs: int = 1,
        test_seconds: float | None = None,
        timeout: float = 60,
        memory_mb: int = 2048,
        disk_mb: int = 2048,
        **options: Any,
    ) -> None:
        require_choice("mode", mode, TOOLS)
        require_count("test_runs", test_runs)
        require_seconds("timeout", timeout)
        if test_seconds is not None:
            require_seconds("test_seconds", test_seconds)
        if repository is not None and instances is None:
            raise InputError(
                "repository= needs instances=. To make tasks from a repository, run `synth bugs`."
            )
        location = PROJECTS if instances is None else given_path("instances", instances)
        catalog = read_catalog(location)
        self._allow_splits(catalog.splits.values())
        super().__init__(**options)
        require_sandbox(sandbox)
        self.instructions, self.tools, self.fingerprint = INSTRUCTIONS[mode], TOOLS[mode], catalog.fingerprint
        self._mode, self._test_runs = mode, test_runs
        limits = Limits(timeout, memory_mb, processes=512, disk_mb=disk_mb, output_bytes=16_384)
        self._runtime = Runtime(sandbox, checked_venv(venv), limits, pull=pull)
        self._workspace: Workspace | None = None
        local = None if repository is None else given_path("repository", repository)
        self.use_tasks(catalog.instances, lambda instance: catalog.splits[instance.id])
        suite = {"command": test_cmd, "junit_xml": junit_xml, "seconds": test_seconds}
        chosen = [with_options(each, local, **suite) for each in self._tasks or ()]
        self._tasks = playable(chosen, sandbox, needs_tests=mode == "fix")
        if instances is not None:
            refuse_visible_answers(location, self._tasks, self._runtime)
        elif self._runtime.shows(PROJECTS):
            self._runtime = replace(self._runtime, covered=PROJECTS)

    @staticmethod
    def require_installed() -> None:
        require_sandbox("bubblewrap")

    def start(self) -> str:
        self.close()
        runtime = self._runtime if self.task.repository else replace(self._runtime, image=self.task.image)
        self._grader = _grader(self.task, runtime, self._test_runs)
        self._workspace = Workspace.open(runtime, self._grader.problem)
        self.task_type = self.task.repo or "default"
        self._measures: Mapping[str, float] = {}
        self._patch: str | None = None
        self._looks: frozenset[str] = frozenset()
        self._edits, self._is_touched = "", False
        observation = (
            f"The repository is in {runtime.workdir}, and holds:\n{_overview(self._grader.problem.start)}\n\n"
            f"Issue:\n{self.task.issue}"
        )
        self._notes = Notes(observation)
        return observation

    def act(self, action: str) -> Outcome:
        call = parse_tool_call(action)
        arguments = checked_arguments(call, self.tools)
        if call.name == "submit":
            return self._locate(**arguments) if self._mode == "locate" else self._submit()
        self._is_touched |= call.name in ("shell", "edit")
        observation = _ACTIONS[call.name](self._open_workspace, **arguments)
        self._notes = self._notes.after(call, observation)
        if call.name == "edit":
            self._edits = digest([self._edits, arguments])
        else:
            self._looks |= {digest([call.name, arguments, observation])}
        return Outcome(observation)

    def oracle(self) -> str:
        choose = next_in_fixing if self._mode == "fix" else next_in_locating
        return str(choose(self._grader.problem, self._changes(), self._notes, self.max_turns - self.turn))

    def noop(self) -> str:
        return str(ToolCall("submit", {"locations": []} if self._mode == "locate" else {}))

    def visible_state(self) -> object:
        return [self.task.repo, self.task.issue, self._edits, sorted(self._looks)]

    def task_key(self) -> str:
        return digest([self.task.repo, self.task.patch])

    def measures(self) -> Mapping[str, float]:
        return self._measures

    def artifacts(self) -> Mapping[str, str]:
        """The patch is kept even if it was never submitted."""
        if self._mode == "locate":
            return {}
        try:
            patch = self._current_patch() if self._patch is None else self._patch
        except InvalidAction:
            patch = ""
        return {"instance_id": self.task.id, "patch": patch}

    def fork(self) -> Self:
        twin = self.shallow_fork()
        twin._workspace = self._open_workspace.fork()
        return twin

    def close(self) -> None:
        workspace, self._workspace = self._workspace, None
        if workspace:
            workspace.close()

    @property
    def _open_workspace(self) -> Workspace:
        if self._workspace is None:
            raise InputError("No episode is open. Call reset() first.")
        return self._workspace

    def _changes(self) -> Changes:
        workspace = self._open_workspace
        return workspace.changes() if self._is_touched else {}

    def _current_patch(self) -> str:
        try:
            changes = self._changes()
        except OSError as error:
            raise InvalidAction(f"The work tree cannot be read: {error}") from None
        if sum(len(file.content) for file in changes.values() if file) > 8 * MAX_PATCH_CHARACTERS:
            raise InvalidAction("The changes are too large. Remove the files that the fix does not need.")
        return write_patch(self._grader.problem.start, changes)

    def _submit(self) -> Outcome:
        self._patch = self._current_patch()
        verdict = self._grader.grade(self._patch)
        listed = {"fail_to_pass": self.task.fail_to_pass, "pass_to_pass": self.task.pass_to_pass}
        failing = set(verdict.failing)
        self._measures = {
            **{name: 1 - len(failing.intersection(ids)) / len(ids) for name, ids in listed.items() if ids},
            "ignored_files": len(verdict.ignored),
            "excused_tests": len(verdict.excused),
        }
        return Outcome(_worded(verdict, sum(map(len, listed.values()))), success=verdict.resolved, done=True)

    def _locate(self, locations: list[str]) -> Outcome:
        answer = read_locations(locations, self._open_workspace.runtime.workdir)
        self._measures = scores(answer, set(reference_locations(self._grader.problem)))
        reward = sum(self._measures.values()) / 2
        observation = "Correct." if reward == 1 else "Partly right." if reward else "Wrong."
        return Outcome(observation, success=reward == 1, done=True, rewards={"task": reward})


@functools.lru_cache(16)
def _grader(instance: Instance, runtime: Runtime, runs: int) -> Grader:
    """The attempts at a task share its trees, and the one run of its reference fix."""
    return Grader(load_problem(instance, runtime), runtime, runs)


def _overview(tree: Tree) -> str:
    """List every file of a small repository, and the top of a large one."""
    names = sorted(tree)
    if len(names) > _FILES_LISTED:
        names = sorted({"".join(path.partition("/")[:2]) for path in tree})
    if len(names) > _FILES_LISTED:
        names = [*names[:_FILES_LISTED], "..."]
    return "\n".join(names)


def _worded(verdict: Verdict, listed: int) -> str:
    if verdict.resolved:
        return "Resolved."
    cause = verdict.fault or f"{len(verdict.failing)} of {listed} tests do not pass."
    return f"Not resolved. {cause}"
