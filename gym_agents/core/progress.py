"""Progress on stderr: a bar in a terminal, and a plain line now and then in a log."""

import time
from typing import Self

from rich import progress as bars
from rich.console import Console

_LOG_INTERVAL_SECONDS = 15.0


class Progress:
    """Counts finished pieces of work. It shows nothing unless `enabled`."""

    def __init__(self, label: str, total: int, *, done: int = 0, enabled: bool = True) -> None:
        self._label, self._total, self._done = label, total, done
        self._console = Console(stderr=True, quiet=not enabled, markup=False, highlight=False)
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=24),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            console=self._console,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=not (enabled and (self._console.is_terminal or self._console.is_jupyter)),
        )
        self._task = self._bar.add_task(label, total=total, completed=done, note="")
        self._logged_at = time.monotonic()

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advance(self, note: str = "") -> None:
        self._done += 1
        if not self._bar.disable:
            self._bar.update(self._task, completed=self._done, note=note)
        elif self._done == self._total or time.monotonic() - self._logged_at > _LOG_INTERVAL_SECONDS:
            self._logged_at = time.monotonic()
            self._console.print(f"{self._label} {self._done}/{self._total} {note}".rstrip(), soft_wrap=True)
