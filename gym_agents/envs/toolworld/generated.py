"""`SynthWorld-v0`: unlimited tasks, in worlds made from the seed."""

import functools
from typing import Any

from gym_agents.envs.toolworld.env import WorldEnv
from gym_agents.synthesis.procedural.compose import compose_world
from gym_agents.synthesis.procedural.design import Design, Size
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_TASKS_PER_WORLD = 10
_WORLDS_IN_TURN = 20
_SERIES = {"train": 10**9, "test": 10**9 + 1, "all": 10**9 + 2}


class SynthWorld(WorldEnv):
    """The test split has combinations of patterns that the train split lacks."""

    def __init__(
        self,
        size: Size = "medium",
        difficulty: int | str | None = None,
        domain: str | None = None,
        canaries: float | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._design = Design(size, _TASKS_PER_WORLD, difficulty, domain, canaries)

    def draw(self, seed: int) -> tuple[int, int]:
        """A few worlds take turns until their tasks are used up, since making one costs many episodes."""
        block, place = divmod(seed, _WORLDS_IN_TURN * _TASKS_PER_WORLD)
        task_index, world_index = divmod(place, _WORLDS_IN_TURN)
        return block * _WORLDS_IN_TURN + world_index, task_index

    def locate(self) -> tuple[World, WorldTask]:
        world_index, task_index = self.task
        world = _world(self.split, world_index, self._design)
        return world, world.tasks[task_index % len(world.tasks)]


@functools.lru_cache(4 * _WORLDS_IN_TURN)
def _world(split: Any, index: int, design: Design) -> World:
    return compose_world(_SERIES[split], index, design, None if split == "all" else split).world
