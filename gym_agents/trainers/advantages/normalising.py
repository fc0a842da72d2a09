"""Centring and scaling, in float64. Equal values give exactly 0."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]
Singleton = Literal["zero", "raw"]
"""What a value with nothing to compare it to gets. The published GRPO and its heirs give it `raw`."""

# Sums of the same rewards in another order differ by about 1e-16, and Adam would make a full step of that.
_ROUNDING = 1e-12


def all_equal(values: Sequence[float] | Floats) -> bool:
    low, high = np.min(values), np.max(values)
    return bool(high - low <= _ROUNDING * max(abs(low), abs(high)))


def difference(first: float, second: float) -> float:
    return 0.0 if all_equal([first, second]) else first - second


def standardise(
    values: Sequence[float] | Floats,
    *,
    std: bool = True,
    ddof: int = 1,
    eps: float = 1e-6,
    singleton: Singleton = "zero",
) -> Floats:
    """Give (x - mean) / (std + eps), or x - mean without `std`."""
    array = np.asarray(values, dtype=np.float64)
    if len(array) == 1 and singleton == "raw":
        return array / (1 + eps) if std else array
    if not len(array) or all_equal(array):
        return np.zeros(len(array))
    centred: Floats = array - array.mean()
    return centred / (array.std(ddof=ddof) + eps) if std else centred


def standardise_within(values: Floats, labels: Labels, *, std: bool = True, ddof: int = 1) -> Floats:
    """Standardise each set of values that share a label. Labels count from 0 and leave no gap."""
    counts = np.bincount(labels)
    low, high = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)
    np.minimum.at(low, labels, values)
    np.maximum.at(high, labels, values)
    equal = high - low <= _ROUNDING * np.maximum(abs(low), abs(high))
    centred = np.where(equal[labels], 0.0, values - (np.bincount(labels, values) / counts)[labels])
    if not std:
        return centred
    deviations: Floats = np.sqrt(np.bincount(labels, centred**2) / np.maximum(counts - ddof, 1))
    return centred / (deviations[labels] + 1e-6)


def whiten(values: Floats) -> Floats:
    """Give (x - mean) / sqrt(var + 1e-8), as token-level methods do."""
    if not len(values) or all_equal(values):
        return np.zeros(len(values))
    whitened: Floats = (values - values.mean()) / np.sqrt(values.var(ddof=1) + 1e-8)
    return whitened


def label(keys: Iterable[Hashable]) -> Labels:
    """Number keys from 0, with equal keys getting equal numbers."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def discounted(rewards: Sequence[float] | Floats, gamma: float) -> Floats:
    """G[t] = r[t] + gamma G[t + 1], with 0 after the end."""
    returns, following = [], 0.0
    for reward in reversed(np.asarray(rewards, dtype=np.float64).tolist()):
        following = reward + gamma * following
        returns.append(following)
    return np.array(returns[::-1])


def joined(parts: Iterable[Sequence[float] | Floats]) -> Floats:
    return np.concatenate([np.empty(0), *parts])


def split_like(values: Floats, parts: Iterable[Sequence[object] | Floats]) -> list[Floats]:
    """Undo `joined`."""
    ends = np.cumsum([0, *map(len, parts)]).tolist()
    return [values[start:end] for start, end in pairwise(ends)]
