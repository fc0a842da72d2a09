"""Writes a run in the formats that other tools read."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, require_count, unknown_name
from gym_agents.core.files import atomic_file, json_line, read_versioned
from gym_agents.rollout.run_folder import EPISODES, MANIFEST, RUN_FORMAT, read_episodes


@dataclass(frozen=True, slots=True)
class Export:
    out: str
    records: int
    errors: int
    """The episodes that were left out because they were lost to errors."""


def _predictions(run: Path, attempt: int) -> Iterator[dict[str, Any] | None]:
    """SWE-bench takes one patch an instance. `None` stands for an episode that has no result."""
    agent = read_versioned(run / MANIFEST, RUN_FORMAT).get("settings", {}).get("agent", {})
    for episode in read_episodes(run):
        if episode.attempt != attempt:
            continue
        made = next((seat.artifacts for seat in episode.seats.values() if seat.artifacts), {})
        if not episode.scored:
            yield None
        elif {"instance_id", "patch"} <= made.keys():
            yield {
                "instance_id": made["instance_id"],
                "model_name_or_path": agent.get("name", "unknown"),
                "model_patch": made["patch"],
            }
        else:
            raise InputError(f"{run} holds no patches. Export a run of SWE-v0 in its fix mode.")


FORMATS: dict[str, tuple[str, Callable[[Path, int], Iterator[dict[str, Any] | None]]]] = {
    "swe-bench": ("predictions.jsonl", _predictions),
}


def export(
    run: str | os.PathLike[str], format: str, out: str | os.PathLike[str] | None = None, *, attempt: int = 0
) -> Export:
    """Write one attempt at each task as JSONL, by default into the run's folder. The run may be going on."""
    if format not in FORMATS:
        raise InputError(unknown_name("format", format, FORMATS))
    require_count("attempt", attempt, 0)
    folder, (name, convert) = Path(run), FORMATS[format]
    path = folder / name if out is None else Path(out)
    if path.resolve() in [(folder / own).resolve() for own in (MANIFEST, EPISODES, "summary.json")]:
        raise InputError(f"{path} is part of the run. Choose another file.")
    found = list(convert(folder, attempt))
    records = [record for record in found if record is not None]
    if not records:
        raise InputError(f"{folder} has no scored episode with attempt {attempt}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(path) as file:
            file.writelines(map(json_line, records))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be written: {getattr(error, 'strerror', 'it is a folder')}."
        ) from None
    return Export(str(path), len(records), len(found) - len(records))
