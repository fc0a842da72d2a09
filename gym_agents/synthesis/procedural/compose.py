"""Composes a world from business patterns under one domain's vocabulary."""

from typing import Literal

from gym_agents.core.hashing import derive_rng
from gym_agents.synthesis.gate.filling import Gated
from gym_agents.synthesis.procedural.starter import starter_world

Size = Literal["minimal", "tiny", "small", "medium"]


def compose_world(seed: int, index: int, size: Size, tasks: int) -> Gated:
    """Make world number `index` of the series that `seed` names."""
    rng, origin = derive_rng("world", seed, index, size), {"seed": seed, "index": index, "size": size}
    return starter_world(rng, f"{seed}-{index}", origin, tasks, minimal=size == "minimal", domain=None)
