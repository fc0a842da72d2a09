"""Copies each step's figures to TensorBoard's files, if that is installed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gym_agents.core.errors import is_installed


class Board:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer: Any = None
        self._is_installed = is_installed("tensorboard")

    def write(self, row: Mapping[str, Any]) -> None:
        if not self._is_installed:
            return
        if self._writer is None:
            from torch.utils.tensorboard import SummaryWriter

            # What a killed run wrote from this step on is dropped, since those steps are taken again.
            self._writer = SummaryWriter(self._folder, purge_step=row["step"], flush_secs=10)
        for name, value in _numbers(row):
            if name != "step":
                self._writer.add_scalar(name, value, row["step"])

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


def _numbers(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield from _numbers(value, f"{prefix}{name}/")
        elif isinstance(value, int | float):
            yield prefix + name, float(value)
