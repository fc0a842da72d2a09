"""`SynthWorld-v0`: unlimited tasks, in worlds made from the seed."""

import functools
import random
from typing import Any

from gym_agents.envs.toolworld.env import WorldEnv
from gym_agents.synthesis.procedural.compose import Size, compose_world
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_TASKS_PER_WORLD = 10


class SynthWorld(WorldEnv):
    """Draws a world for each task. No world serves both splits."""

    def __init__(self, size: Size = "medium", **options: Any) -> None:
        super().__init__(**options)
        self._size = size

    def generate(self, rng: random.Random) -> int:
        return rng.getrandbits(48)

    def locate(self) -> tuple[World, WorldTask]:
        world = _world(self.task, self._size)
        return world, self.rng.choice(world.tasks)


@functools.lru_cache(128)
def _world(seed: int, size: Size) -> World:
    return compose_world(seed, 0, size, _TASKS_PER_WORLD).world
