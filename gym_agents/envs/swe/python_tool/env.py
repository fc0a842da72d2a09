"""`PythonTool-v0`: run programs in a sandbox, then answer."""

import functools
from dataclasses import dataclass
from typing import Any, Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, require_choice, require_seconds
from gym_agents.core.hashing import derive_rng, digest, is_in_split
from gym_agents.envs.swe.python_tool.problem import LEVELS, Problem, code
from gym_agents.envs.swe.python_tool.problems import GENERATORS, TOPICS
from gym_agents.envs.swe.python_tool.wording import instructions, read_action, shown, statement
from gym_agents.envs.swe.python_tool.workspace import Workspace
from gym_agents.sandbox import Blueprint, Limits, open_sandbox
from gym_agents.sandbox.opening import require_sandbox

_LOOK = code("""
    import os
    for name in sorted(os.listdir()):
        print(name, open(name, "rb").read(200))
""")


@dataclass(frozen=True, slots=True)
class Task:
    kind: str
    difficulty: str
    problem: Problem


class PythonTool(TextEnv):
    """The answer stays on the host. The sandbox gets the problem's files and nothing else."""

    max_turns = 8
    default_concurrency = 8
    repeats_observations = False
    random_ceiling = 0.01
    task: Task

    def __init__(
        self,
        task: str | None = None,
        difficulty: str | None = None,
        sandbox: str = "bubblewrap",
        image: str | None = None,
        timeout: float = 20.0,
        memory_mb: int = 1024,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if task is not None:
            require_choice("task", task, [*TOPICS, *GENERATORS])
        if difficulty is not None:
            require_choice("difficulty", difficulty, LEVELS)
        if image is not None and sandbox != "docker":
            raise InputError("image= needs sandbox=docker.")
        require_seconds("timeout", timeout)
        limits = Limits(seconds=timeout, memory_mb=memory_mb, processes=64, disk_mb=64, output_bytes=4000)
        require_sandbox(sandbox)
        _try_once(sandbox, image)
        self._kinds = list(GENERATORS if task is None else TOPICS.get(task, [task]))
        self._levels = LEVELS if difficulty is None else (difficulty,)
        self._back_end, self._blueprint = sandbox, Blueprint(image=image, limits=limits)
        self._workspace = Workspace(sandbox, self._blueprint, {})
        self.instructions = instructions(limits)

    def draw(self, seed: int) -> Task:
        rng = derive_rng("python tool", self.split, seed)
        kind, difficulty = rng.choice(self._kinds), rng.choice(self._levels)
        rng = derive_rng(kind, difficulty, self.split, seed)
        while True:
            problem = GENERATORS[kind](rng, LEVELS.index(difficulty))
            # A count or a sum of nothing could be guessed.
            if problem.answer and is_in_split(self.split, [problem.question, problem.files]):
                return Task(kind, difficulty, problem)

    def start(self) -> str:
        self.task_type, self.difficulty = self.task.kind, self.task.difficulty
        self._workspace.close()
        self._workspace = Workspace(self._back_end, self._blueprint, self.task.problem.files)
        self._outputs: dict[str, str] = {}
        self._state = digest([self.task.problem.question, self.task.problem.files])
        return statement(self.task.problem)

    def act(self, action: str) -> Outcome:
        is_answer, text = read_action(action)
        if is_answer:
            is_right = self.task.problem.accepts(text)
            return Outcome("Correct." if is_right else "Wrong.", success=is_right, done=True)
        result = self._workspace.run(text)
        self._outputs = self._outputs | {text: result.output}
        self._state = digest([self._state, text, result.output])
        return Outcome(shown(result, self._blueprint.limits))

    def oracle(self) -> str:
        """It looks at the files, runs its program, and answers what that printed."""
        problem, turns_left = self.task.problem, self.max_turns - self.turn
        if problem.program not in self._outputs and turns_left > 1:
            should_look = problem.files and not self._outputs and turns_left > 2
            return f"<python>\n{_LOOK if should_look else problem.program}\n</python>"
        # It is told the answer only if it has no turn to spare, or the files may have been spoiled.
        is_own_work = problem.program in self._outputs and self._outputs.keys() <= {_LOOK, problem.program}
        return f"<answer>{self._outputs[problem.program].strip() if is_own_work else problem.answer}</answer>"

    def visible_state(self) -> object:
        return self._state

    def fork(self) -> Self:
        twin = self.shallow_fork()
        twin._workspace = self._workspace.copy()
        return twin

    def close(self) -> None:
        self._workspace.close()


@functools.cache
def _try_once(sandbox: str, image: str | None) -> None:
    """Report a missing image now, and not at the first program."""
    open_sandbox(sandbox, Blueprint(image=image)).close()
