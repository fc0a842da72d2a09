"""`SynthWorld-v0`: unlimited tasks, in worlds made from the seed."""

import functools
import random
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import split_by_content
from gym_agents.envs.toolworld.env import WorldEnv
from gym_agents.synthesis.procedural.compose import Design, Size, compose_world
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_TASKS_PER_WORLD = 4
_WORLDS_KEPT = 256


class SynthWorld(WorldEnv):
    """Makes a world for each task. The test split has combinations of patterns that the train split lacks."""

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

    def generate(self, rng: random.Random) -> int:
        return rng.getrandbits(48)

    def locate(self) -> tuple[World, WorldTask]:
        world = _world(self.task, self._design)
        return world, self.rng.choice(world.tasks)


@functools.lru_cache(_WORLDS_KEPT)
def _world(seed: int, design: Design) -> World:
    """Few combinations of patterns cannot reach a difficulty, and the next world of the series stands in."""
    for index in range(20):
        world = compose_world(
            seed, index, design, "test" if split_by_content(seed) == "test" else "train"
        ).world
        if world.tasks:
            return world
    raise InputError(f"Worlds of the size {design.size} have no tasks of the difficulty {design.difficulty}.")
