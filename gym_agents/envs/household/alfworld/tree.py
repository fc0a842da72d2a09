"""Lists the game files under a path."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from gym_agents.core.errors import InputError

_TASK_FOLDERS = ("pick_", "look_at_")


def game_paths(root: Path, is_needed: Callable[[str], bool]) -> Iterator[Path]:
    """Walk lazily, and leave a split's folder as soon as `is_needed` turns false for its name."""
    if not os.path.exists(root):  # noqa: PTH110 (unlike `Path.exists`, it never raises)
        raise InputError(f"There is no file or folder {root}.")
    if not root.is_dir():
        yield root
        return
    is_empty, visited = True, set()
    for folder, inner, names in os.walk(root, onerror=_refuse, followlinks=True):
        status = os.stat(folder)  # noqa: PTH116 (a `Path` for each folder is most of a walk's cost)
        if (status.st_dev, status.st_ino) in visited or not is_needed(_split_folder(folder, root)):
            inner.clear()
            continue
        visited.add((status.st_dev, status.st_ino))
        inner[:] = sorted(name for name in inner if not _is_left_out(name))
        for name in sorted(names):
            if name.endswith(".tw-pddl") and name[0] != ".":
                is_empty = False
                yield Path(folder, name)
    if is_empty:
        raise InputError(f"{root} holds no .tw-pddl file. docs/household.md says how to get the games.")


def _split_folder(folder: str, root: Path) -> str:
    """Give the name of a task folder's parent: in the official tree, that is its split."""
    above, _, name = folder.rpartition(os.sep)
    is_task = name.startswith(_TASK_FOLDERS) and folder != str(root)
    return above.rpartition(os.sep)[2] if is_task else ""


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")


def _is_left_out(folder: str) -> bool:
    """The official tree has tasks with movable receptacles and sliced things, which ALFWorld never plays."""
    is_task = folder.startswith(_TASK_FOLDERS)
    return folder.startswith(".") or (is_task and ("movable" in folder or "Sliced" in folder))
