"""The folder of a suite's run: a manifest, a summary, and an ordinary run folder for each entry."""

import os
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.rollout.run_folder import MANIFEST, read_settings

SUITE_RUN_FORMAT = 1
SUITE_MANIFEST = "suite.json"


def is_suite_run(folder: str | os.PathLike[str]) -> bool:
    return (Path(folder) / SUITE_MANIFEST).is_file()


def entry_folder(folder: Path, entry: str) -> Path:
    return folder / "runs" / entry


def suite_settings(folder: Path) -> dict[str, Any]:
    path = folder / SUITE_MANIFEST
    settings = read_settings(path, SUITE_RUN_FORMAT)
    entries = settings.get("entries")
    if not isinstance(entries, list) or not all(_is_folder_name(name) for name in entries):
        raise InputError(f"{path} does not list a suite's entries.")
    return settings


def runs_in(folder: Path) -> dict[str, Path]:
    """Give the runs of a suite's entries that have begun, by name."""
    runs = {name: entry_folder(folder, name) for name in suite_settings(folder)["entries"]}
    return {name: run for name, run in runs.items() if (run / MANIFEST).is_file()}


def _is_folder_name(name: object) -> bool:
    return isinstance(name, str) and name not in ("", "..") and Path(name).name == name
