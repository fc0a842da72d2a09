"""Which episodes each training step plays. All of it follows from the recipe, so a resumed run agrees."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from gym_agents.core.episode import Task
from gym_agents.core.hashing import derive_rng, derive_seed
from gym_agents.rollout.job import Job
from gym_agents.trainers.recipe import Grpo, Recipe, Stage


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    """Counted from 1, through all stages."""
    stage_name: str
    stage: Stage
    index: int
    """Counted from 0, within the stage."""
    first_task: int

    @property
    def ends_stage(self) -> bool:
        return self.index == self.stage.steps - 1

    @property
    def learning_rate(self) -> float:
        remaining = 1 - self.index / self.stage.steps if self.stage.schedule == "linear" else 1
        return self.stage.learning_rate * remaining


def steps_of(recipe: Recipe) -> Iterator[Step]:
    number = tasks_drawn = 0
    for name, stage in recipe.stages.items():
        for index in range(stage.steps):
            number += 1
            yield Step(number, name, stage, index, tasks_drawn)
            tasks_drawn += stage.tasks


def jobs_of(step: Step, recipe: Recipe, num_tasks: int | None) -> list[Job]:
    """Give a group of jobs for each of the step's tasks. A finite set is shuffled anew for each pass."""
    options = dict(recipe.env_options)
    split = options.pop("split", "train")
    jobs = []
    for offset in range(step.stage.tasks):
        draw = step.first_task + offset
        if num_tasks:
            seed = _shuffled(num_tasks, recipe.seed, draw // num_tasks)[draw % num_tasks]
        else:
            seed = derive_seed("train", recipe.seed, draw) % 2**31
        task, group = Task(recipe.env, options, split, seed), f"step-{step.number}/{offset}"
        attempts = step.stage.group_size if isinstance(step.stage, Grpo) else 1
        jobs += [Job(task, group, attempt, recipe.seed) for attempt in range(attempts)]
    return jobs


def step_of(group: str) -> int:
    """Read a step's number back from the name of one of its groups."""
    return int(group.removeprefix("step-").partition("/")[0])


@functools.lru_cache(2)
def _shuffled(count: int, seed: int, epoch: int) -> list[int]:
    return derive_rng("order", seed, epoch).sample(range(count), count)
