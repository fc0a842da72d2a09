"""What single-agent and multi-agent environments share: promises, tasks, splits and replay."""

import copy
import random
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Self

from gym_agents.core.errors import InputError, ReplayError, require_choice, require_count, unknown_name
from gym_agents.core.hashing import derive_rng, digest, is_in_split, split_by_content
from gym_agents.core.options import parameters_of

_MAX_DRAWS = 1000
_PROMISES = ("repeatable", "repeats_observations", "forkable", "has_splits", "has_oracle")


class EnvBase:
    """Turns a seed into a task of the chosen split, and copies a state by replaying it."""

    instructions: str = ""
    """The rules of play. They are the same for all tasks of a world, so that they cache."""
    tools: Sequence[dict[str, Any]] = ()
    """A JSON schema for each tool: `name`, `description` and `parameters`."""
    max_turns: int = 20
    splits: Sequence[str] = ("train", "test", "all")
    task_type: str = "default"
    difficulty: int | str = 1
    fingerprint: str = ""
    """A hash of any files that the tasks come from, so that a resumed run notices a change."""

    repeatable: bool = True
    repeats_observations: bool = True
    """False where observations may vary, as a shell's do. `rescore` then checks rewards alone."""
    forkable: bool = True
    has_splits: bool = True
    has_oracle: bool = False
    """Set for you when a class defines `oracle`."""
    random_ceiling: float = 0.2
    """The largest share of episodes that random play may solve."""
    score_range: tuple[float, float] | None = None
    """The least and the most that a seat can earn, where the reward is a score and no play is sure of 1.

    An end that has no bound is infinite.
    """
    blocking: bool = True
    """Whether a call may wait or compute for long. If so, the rollout loop gives it a thread."""
    default_concurrency: int | None = None
    """Set where an episode needs a browser or a sandbox: how many `eval` plays at once, unless told."""

    task: Any
    task_id: str
    rng: random.Random
    """The episode's own source of chance."""
    turn: int
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]
    _tasks: Sequence[Any] | None = None
    _borrows_tasks = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        env = super().__new__(cls)
        env._arguments = (args, kwargs)
        return env

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "oracle" in vars(cls) and "has_oracle" not in vars(cls):
            cls.has_oracle = True

    def __init__(
        self,
        *,
        split: str = "train",
        max_turns: int | None = None,
        render_mode: str | None = None,
        **_unknown: Any,
    ) -> None:
        for name in _unknown:
            raise InputError(unknown_name("option", name, parameters_of(type(self))[0]))
        require_choice("split", split, self.splits)
        if render_mode is not None:
            require_choice("render mode", render_mode, ["ansi"])
        if max_turns is not None:
            require_count("max_turns", max_turns)
            self.max_turns = max_turns
        self.split = split
        self.render_mode = render_mode
        self._seed: int | None = None
        self._moves: list[tuple[Any, Any]] = []

    def generate(self, rng: random.Random) -> Any:
        """Draw a task, as plain data or a dataclass, from `rng` alone. See also `use_tasks`."""
        raise NotImplementedError(f"{type(self).__name__} must define generate() or call use_tasks().")

    def use_tasks(
        self, tasks: Iterable[Any], splits_of: Callable[[Any], Collection[str]] | None = None
    ) -> None:
        """Serve a finite set. `splits_of` names a task's splits; by default its content hash decides."""
        if self.split != "all" and self.has_splits:
            splits_of = splits_of or (lambda task: [split_by_content(task)])
            tasks = (task for task in tasks if self.split in splits_of(task))
        self._tasks = list(tasks)
        if not self._tasks:
            advice = "" if self.split == "all" else " Use split='all' to play every task."
            raise InputError(f"The {self.split!r} split has no tasks.{advice}")

    def borrow_tasks(self, inner: "EnvBase") -> None:
        """Serve another environment's tasks, with its promises. `task` is then the seed to reset it with."""
        self._borrows_tasks = True
        self._tasks = None if inner.num_tasks is None else range(inner.num_tasks)
        for name in ("fingerprint", "blocking", *_PROMISES):
            setattr(self, name, getattr(inner, name))
        self.score_range = self.score_range or inner.score_range
        self.default_concurrency = self.default_concurrency or inner.default_concurrency

    def out_of_turns(self) -> bool:
        """Say whether the turn limit is reached."""
        return self.turn >= self.max_turns

    @property
    def num_tasks(self) -> int | None:
        """The size of a finite split, which seeds wrap around; `None` if tasks are generated."""
        return None if self._tasks is None else len(self._tasks)

    def task_key(self) -> str:
        """Hash the current task's content. It covers secrets, so it is never put in `info`."""
        return digest(self.task)

    def _allow_splits(self, splits_by_task: Iterable[Iterable[str]]) -> None:
        """Let `split=` name a supplied set's own splits too. This comes before `super().__init__`."""
        self.splits = sorted(set(self.splits).union(*splits_by_task))

    def _require_reset(self, method: str) -> None:
        if self._seed is None:
            raise InputError(f"Call reset() before {method}().")

    def _standard_info(self, state: object, choices: Sequence[str] | None) -> dict[str, Any]:
        info: dict[str, Any] = {
            "task_id": self.task_id,
            "task_type": self.task_type,
            "difficulty": self.difficulty,
            "state_key": digest(state),
        }
        if choices is not None:
            info["choices"] = list(choices)
        return info

    def _begin_task(self, seed: int) -> None:
        if not hasattr(self, "_moves"):
            raise InputError(f"{type(self).__name__}.__init__ must call super().__init__(**options).")
        index = seed if self._tasks is None else seed % len(self._tasks)
        self.task = self.draw(index) if self._tasks is None else copy.deepcopy(self._tasks[index])
        self.task_id = f"{self.split}-{index}"
        self.rng = derive_rng("episode", self.split, index)
        self.turn = 0
        self._seed = seed
        self._moves = []

    def draw(self, seed: int) -> Any:
        """Give the task that a seed names: by default the first generated one that falls in the split."""
        if self._borrows_tasks:
            return seed
        rng = derive_rng("task", self.split, seed)
        for _ in range(_MAX_DRAWS):
            task = self.generate(rng)
            if not self.has_splits or is_in_split(self.split, task):
                return task
        raise InputError(
            f"The {self.split!r} split has no tasks: none of {_MAX_DRAWS} draws fell in it. "
            "Use split='all' to play every task."
        )

    def _made_again(self) -> Any:
        args, kwargs = self._arguments
        return type(self)(*args, **kwargs)

    def _fork_by_replay(self) -> Any:
        """`_moves` pairs the reset and each reply with what followed, so the copy can be compared."""
        name = type(self).__name__
        if not self.forkable:
            raise InputError(f"{name} does not promise forks.")
        self._require_reset("fork")
        twin = self._made_again()
        twin.reset(seed=self._seed)
        for index, (reply, outcome) in enumerate(self._moves):
            if index:
                twin.step(reply)
            if twin._moves[-1][1] != outcome:
                twin.close()
                raise ReplayError(
                    f"{name} cannot be forked: its replay diverged after {index} replies. "
                    "Draw all chance from `rng`, or override fork()."
                )
        return twin
