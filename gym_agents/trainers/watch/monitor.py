"""Takes each step's figures to all the places where they are shown."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from gym_agents.benchmarks.report import write_report
from gym_agents.benchmarks.report.results import first_and_last
from gym_agents.core.files import write_json
from gym_agents.rollout.job import step_of
from gym_agents.rollout.run_folder import RUN_FORMAT, read_episodes
from gym_agents.trainers.watch.alarms import warnings_for
from gym_agents.trainers.watch.board import Board
from gym_agents.trainers.watch.metrics_log import MetricsLog
from gym_agents.trainers.watch.table import LiveTable

_PLOT_INTERVAL_SECONDS = 30.0


class Monitor:
    def __init__(
        self, folder: Path, settings: Mapping[str, Any], total: int, done: int, *, enabled: bool
    ) -> None:
        self._folder, self._settings, self._total = folder, settings, total
        self._log = MetricsLog(folder, keep_steps=done)
        self.rows = self._log.rows
        self._table, self._board = LiveTable(total, enabled=enabled), Board(folder / "tensorboard")
        self._plotted_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._table.close()
        self._board.close()
        if kind is None:
            summary = {"format": RUN_FORMAT, "steps": self._total, "last": self.rows[-1]}
            write_json(self._folder / "summary.json", summary)
            self._plot(with_episodes=True)

    def record(self, row: dict[str, Any]) -> None:
        # An episode that a reward term could not score is lost like any other.
        row["errors"] += row.get("reward_errors", 0)
        earlier = [each for each in self.rows if each["stage"] == row["stage"]]
        row["warnings"] = [*warnings_for(row, earlier), *row.pop("warnings", ())]
        self._log.append(row)
        self._table.show(self.rows)
        self._board.write(row)
        if time.monotonic() - self._plotted_at > _PLOT_INTERVAL_SECONDS:
            self._plot(with_episodes=False)

    def _plot(self, *, with_episodes: bool) -> None:
        logged = read_episodes(self._folder) if with_episodes else ()
        last = (each for each in logged if step_of(each.group) == self._total)
        title, results = f"Training {self._settings['model']}", first_and_last(self._folder)
        write_report(self._folder / "report.html", title, self._settings, results, self.rows, last)
        self._plotted_at = time.monotonic()
