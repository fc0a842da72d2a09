"""`metrics.jsonl`: a line for each training step."""

import json
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.files import atomic_file, json_line
from gym_agents.rollout.run_folder import METRICS


class MetricsLog:
    """Keeps the lines up to the last checkpoint. Later steps are taken again, and write theirs again."""

    def __init__(self, folder: Path, keep_steps: int) -> None:
        self._path = folder / METRICS
        self.rows = read_metrics(folder, keep_steps)
        with atomic_file(self._path) as file:
            file.writelines(map(json_line, self.rows))

    def append(self, row: dict[str, Any]) -> None:
        self.rows.append(row)
        with self._path.open("ab") as file:
            file.write(json_line(row))


def read_metrics(folder: Path, steps: int) -> list[dict[str, Any]]:
    """Read the first `steps` lines."""
    path = folder / METRICS
    try:
        rows = [json.loads(line) for line in path.read_bytes().splitlines()[:steps]] if steps else []
    except (OSError, ValueError):
        rows = []
    if len(rows) < steps:
        raise InputError(f"{path} is damaged: it should hold the {steps} steps up to the last checkpoint.")
    return rows
