"""`ScienceWorld-v0`: the 30 science tasks of the `scienceworld` package."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, InvalidAction, require_choice, require_share
from gym_agents.envs.bridges.simulator import Simulator, require_simulator

_SIMPLIFICATIONS = (
    *("easy", "teleportAction", "openDoors", "openContainers"),
    *("selfWateringFlowerPots", "noElectricalAction"),
)
_REFUSALS = ("No known action matches", "Unknown action")
_DRESSING = " .`*\"'"
_LONGEST_ACTION = 500
_FULL_SCORE = 100


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    variation: int


def variations_of(count: int, split: str) -> range:
    """Cut a task's variations as the simulator does, which would have to load the task to say."""
    quarter = count // 4
    dev_start, test_start = 2 * quarter, 3 * quarter
    bounds = {"train": (0, dev_start), "dev": (dev_start, test_start), "test": (test_start, count)}
    return range(*bounds.get(split, (0, count)))


class ScienceWorld(TextEnv):
    """The simulator takes no seed and cannot copy a state, so repeats and forks are not promised."""

    instructions = (
        "Carry out the science task, one command a turn. Commands: look around, look at X, look in X, "
        "inventory, task, go to PLACE, open X, close X, pick up X, put down X, move X to Y, pour X in Y, "
        "dunk X in Y, mix X, activate X, deactivate X, connect X to Y, disconnect X, use X on Y, read X, "
        "eat X, flush X, wait, wait1, focus on X.\n"
        "Focusing gives your answer: focusing on the wrong thing loses the task. "
        "If a command is ambiguous, reply with the number of the one you meant."
    )
    splits = ("train", "dev", "test", "all")
    max_turns = 200
    repeatable = False
    forkable = False

    def __init__(
        self, *, task: str | None = None, simplifications: str = "", progress: float = 0.0, **options: Any
    ) -> None:
        super().__init__(**options)
        require_share("progress", progress)
        require_simulator()
        from scienceworld.constants import ID2TASK

        names = list(ID2TASK.values())
        if task is not None:
            require_choice("ScienceWorld task", task, names)
        self._names = [task] if task else names
        self._simplifications = _checked_simplifications(simplifications, self._names)
        self._progress = progress
        self.simulator = Simulator()

    @property
    def num_tasks(self) -> int | None:
        self._list_tasks()
        return super().num_tasks

    def _begin_task(self, seed: int) -> None:
        self._list_tasks()
        super()._begin_task(seed)

    def start(self) -> str:
        self.task_type = self.task.name
        self._best_score = 0
        with self.simulator.running() as server:
            server.load(self.task.name, self.task.variation, self._simplifications)
            observation, self._state = server.reset()
        return f"{self._state['taskDesc'].strip()}\n\n{observation.strip()}"

    def act(self, action: str) -> Outcome:
        if self.simulator.process is None:
            raise InputError("ScienceWorld's Java process is not running. Call reset() first.")
        if len(action) > _LONGEST_ACTION or not action.isprintable():
            raise InvalidAction("Reply with one command, on one short line.")
        with self.simulator.running() as server:
            observation, _, done, self._state = server.step(action.strip(_DRESSING))
        score = self._state["score"]
        gain, self._best_score = max(0, score - self._best_score), max(score, self._best_score)
        return Outcome(
            observation.strip(),
            success=score >= _FULL_SCORE,
            done=done,
            valid=done or not observation.startswith(_REFUSALS),
            rewards={"progress": self._progress * gain / _FULL_SCORE} if self._progress else {},
        )

    def choices(self) -> list[str]:
        return sorted(set(self._state["valid"]))

    def visible_state(self) -> list[str]:
        """Only the choices tell whether the simulator is waiting to hear which command was meant."""
        return [*(self._state[part] for part in ("taskDesc", "look", "inv")), *self.choices()]

    def measures(self) -> Mapping[str, float]:
        return {"score": self._state["score"], "best_score": self._best_score}

    def close(self) -> None:
        self.simulator.close()

    def _list_tasks(self) -> None:
        """This needs Java, so it waits until it is asked for. Consecutive seeds go through the task names."""
        if self._tasks is not None:
            return
        with self.simulator.running() as server:
            counts = {name: server.get_max_variations(name) for name in self._names}
        by_name = [
            [Task(name, variation) for variation in variations_of(count, self.split)]
            for name, count in counts.items()
        ]
        tasks = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_name)))
        self.use_tasks(tasks, splits_of=lambda task: [self.split])


def _checked_simplifications(text: str, task_names: list[str]) -> str:
    chosen = [name.strip() for name in text.split(",") if name.strip()]
    for name in chosen:
        require_choice("simplification", name, _SIMPLIFICATIONS)
    electrical = [name for name in task_names if "power-component" in name or "conductivity" in name]
    if electrical and "noElectricalAction" in chosen:
        raise InputError(f"The task {electrical[0]!r} cannot be solved with noElectricalAction.")
    return ",".join(chosen)
