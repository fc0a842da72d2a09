"""The space of all text, and what vector environments need to carry it between processes."""

import multiprocessing
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

SHARED_BYTES = 1 << 20
_LENGTH_BYTES = 4


class AnyText(Text):
    """Any `str`. Samples are short, since they only serve as junk input."""

    def __init__(self, seed: int | np.random.Generator | None = None) -> None:
        super().__init__(max_length=16, min_length=0, seed=seed)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "AnyText()"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)


class TypedText(str):
    """A `str` with the `dtype` that PettingZoo's `api_test` reads from every observation."""

    __slots__ = ()
    dtype = np.dtype(str)


class _SharedTexts(Sequence[str]):
    """A live view of shared memory. `AsyncVectorEnv` reads once, then deep-copies that at each step."""

    def __init__(self, memory: Any, count: int) -> None:
        self._slots = np.frombuffer(memory, dtype=np.uint8).reshape(count, SHARED_BYTES)

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        length = int.from_bytes(slot[:_LENGTH_BYTES].tobytes(), "little")
        return slot[_LENGTH_BYTES : _LENGTH_BYTES + length].tobytes().decode("utf-8", "surrogatepass")

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * SHARED_BYTES)


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(shared_memory, n)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    encoded = value.encode("utf-8", "surrogatepass")
    if len(encoded) > SHARED_BYTES - _LENGTH_BYTES:
        raise ValueError(
            f"An observation of {len(encoded):,} bytes does not fit in shared memory (1 MiB). "
            "Make the AsyncVectorEnv with shared_memory=False."
        )
    record = np.frombuffer(len(encoded).to_bytes(_LENGTH_BYTES, "little") + encoded, dtype=np.uint8)
    start = index * SHARED_BYTES
    np.frombuffer(shared_memory, dtype=np.uint8)[start : start + len(record)] = record
