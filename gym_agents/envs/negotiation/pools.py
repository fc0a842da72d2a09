"""Weighted pools of scripted opponents, and which of them each split meets."""

import math
import re
from collections.abc import Mapping, Sequence

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.records import splits_of
from gym_agents.envs.negotiation.strategies import HELD_OUT, STRATEGIES, TRAINING

Pool = str | Sequence[str] | Mapping[str, float]
"""Weights by name, a list of names, or text such as `firm:3,hostile`."""

_GROUPS = {"train": TRAINING, "test": HELD_OUT, "all": STRATEGIES}


def pool_for(split: str, pool: Pool | None, held_out: Pool | None) -> dict[str, float]:
    """`train` meets the pool but for those held out, and `test` only those. If none is, both meet all."""
    weights = _weights("pool", "all" if pool is None else pool)
    if held_out is None:
        held_out = "test" if pool is None else ()
    kept = _weights("held_out", held_out)
    for name in kept:
        if name not in weights:
            raise InputError(f"{name!r} is held out, but is not in the pool. Add it to pool=.")
    is_test = "test" in splits_of([split], [split])[0]
    chosen = {
        name: weights[name]
        for name in STRATEGIES
        if weights.get(name) and (split == "all" or not kept or (name in kept) == is_test)
    }
    if not chosen:
        raise InputError(
            f"The {split!r} split has no opponent with a weight above 0. See pool= and held_out=."
        )
    return chosen


def _weights(option: str, pool: object) -> dict[str, float]:
    weights: dict[str, float] = {}
    for name, weight in _entries(option, pool):
        if name not in STRATEGIES and name not in _GROUPS:
            raise InputError(unknown_name("opponent", name, STRATEGIES))
        try:
            number = float(str(weight))
        except ValueError:
            number = math.nan
        if not 0 <= number <= 1e12:
            raise InputError(f"In {option}, the weight of {name} must be a number from 0 up, not {weight!r}.")
        weights |= dict.fromkeys(_GROUPS.get(name, [name]), number)
    return weights


def _entries(option: str, pool: object) -> list[tuple[str, object]]:
    if isinstance(pool, Mapping):
        return list(pool.items())
    entries = pool.split(",") if isinstance(pool, str) else pool
    if not isinstance(entries, list | tuple) or not all(isinstance(each, str) for each in entries):
        raise InputError(f"{option} must name opponents, as in 'firm:3,hostile', not {pool!r}.")
    parts = [re.split("[:=]", entry, maxsplit=1) for entry in entries if entry.strip()]
    return [(name.strip(), weight[0] if weight else 1) for name, *weight in parts]
