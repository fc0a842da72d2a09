"""Composes a world from business patterns under one domain's vocabulary."""

import datetime
import itertools
from typing import Literal

from gym_agents.core.hashing import derive_rng
from gym_agents.synthesis.draft import Draft
from gym_agents.synthesis.gate import Gated, fill_world
from gym_agents.synthesis.patterns import PATTERNS
from gym_agents.synthesis.vocabulary import load_vocabulary
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.world import World

Size = Literal["tiny", "small", "medium"]

_PATTERN_COUNTS = {"small": (1, 1), "medium": (2, len(PATTERNS))}
_FIRST_DAY = datetime.date(2025, 1, 6)


def compose_world(seed: int, index: int, size: Size, tasks: int) -> Gated:
    """Make world number `index` of the series that `seed` names."""
    rng = derive_rng("world", seed, index, size)
    domain = rng.choice(load_vocabulary().domains)
    names = (
        ["life_cycle"] if size == "tiny" else rng.sample(list(PATTERNS), rng.randint(*_PATTERN_COUNTS[size]))
    )
    today = _FIRST_DAY + datetime.timedelta(rng.randrange(330))
    draft = Draft(rng, domain, today, tiny=size == "tiny", tasks=-(-tasks // len(names)))
    for name in names:
        PATTERNS[name](draft)
    spec = WorldSpec(
        name=f"{domain.name}-{seed}-{index}",
        description=f"You work at {domain.business}.",
        today=today,
        tables=tuple(draft.tables),
        tools=tuple(draft.tools),
        invariants=tuple(draft.invariants),
        origin={"domain": domain.name, "patterns": list(names), "seed": seed, "index": index, "size": size},
    )
    proposals = (rng.choice(draft.proposers)() for _ in itertools.count())
    return fill_world(World(spec, build_image(spec, draft.rows)), proposals, tasks)
