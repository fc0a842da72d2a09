"""The folder behind `--out`: one process at a time, resumed only with the same settings."""

import fcntl
import importlib.metadata
import json
import os
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.files import differences, read_versioned, write_json
from gym_agents.core.version import VERSION

_LIBRARIES = ("gymnasium", "pettingzoo", "sqlalchemy", "torch", "transformers", "peft")
_HASH = r'"[0-9a-f]{16,}"'

Leftovers = Callable[[Path], list[Path] | None]
"""Gives the files of a job that achieved nothing, in the order to delete them, or `None` if there is work."""


@contextmanager
def claim_folder(
    folder: Path,
    manifest: str,
    format_number: int,
    settings: Mapping[str, Any],
    leftovers: Leftovers | None = None,
) -> Iterator[None]:
    """Hold a folder for a job. The file `manifest` records the settings that it was begun with.

    The lock is the kernel's, so it goes with the process, however that ends.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"{folder} cannot be used as the output folder: {error.strerror}.") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another process is writing to {folder}.") from None
        if not begun_with(folder, manifest, format_number, settings, leftovers):
            stale = leftovers(folder) if leftovers and (folder / manifest).exists() else None
            for path in stale or ():
                if path != folder / manifest:
                    path.unlink()
            write_json(
                folder / manifest, {"format": format_number, "settings": settings, "versions": _versions()}
            )
        yield
    finally:
        os.close(descriptor)


def begun_with(
    folder: Path,
    manifest: str,
    format_number: int,
    settings: Mapping[str, Any],
    leftovers: Leftovers | None = None,
) -> bool:
    """Say whether a folder holds this same job (true) or is free for it (false); refuse otherwise.

    Another job's folder is free if it holds only `leftovers`, so that a mistyped setting can be mended.
    """
    if (folder / manifest).exists():
        stored = read_versioned(folder / manifest, format_number).get("settings")
        changed = differences(stored, json.loads(json.dumps(settings, default=str)))
        if changed and leftovers and leftovers(folder) is not None:
            return False
        if changed:
            named = "; ".join(changed[:5])
            cause = " A hash differs if a file or its tasks have changed." if re.search(_HASH, named) else ""
            raise InputError(
                f"{folder} was begun with other settings: {named}.{cause} "
                "Repeat them to resume, or choose another output folder."
            )
        return True
    if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder} already holds other files. Choose a new or empty output folder.")
    return False


def _versions() -> dict[str, str]:
    versions = {"gym-agents": VERSION, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[library] = importlib.metadata.version(library)
    return versions
