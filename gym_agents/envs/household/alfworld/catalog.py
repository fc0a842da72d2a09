"""Finds the games under a path, and their splits."""

import os
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import split_by_content
from gym_agents.envs.household.alfworld.game_file import GameFile, inspect_file

OWN_SPLITS = {
    "train": ("train",),
    "valid_train": ("valid_train",),
    "valid_seen": ("valid_seen", "test"),
    "valid_unseen": ("valid_unseen", "test"),
}
"""The folders of the official tree, and the splits that their games are in."""


def find_games(root: Path, split: str) -> tuple[list[GameFile], set[str]]:
    """Give a split's games, and the names of all splits that have any.

    The games are in the order of their content's hash, so that the first few mix the task types.
    """
    games, present = [], set[str]()
    for path in _paths(root):
        splits = _own_splits(path, root)
        if splits and split not in (*splits, "all"):
            present.update(splits)
        elif game := inspect_file(path):
            splits = splits or (split_by_content(game.content),)
            present.update(splits)
            if split in (*splits, "all"):
                games.append(game)
    if not present:
        raise InputError(f'No game at {root} has "solvable": true. Like ALFWorld, this skips the others.')
    return sorted(games, key=lambda game: (game.content, game.version)), present


def _paths(root: Path) -> list[Path]:
    if not os.path.exists(root):  # noqa: PTH110 (unlike `Path.exists`, it never raises)
        raise InputError(f"There is no file or folder {root}.")
    if not root.is_dir():
        return [root]
    paths, visited = [], set()
    for folder, inner, names in os.walk(root, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            inner.clear()
            continue
        visited.add(real)
        inner[:] = sorted(name for name in inner if not _is_left_out(name))
        paths += [Path(folder, name) for name in names if name.endswith(".tw-pddl") and name[0] != "."]
    if not paths:
        raise InputError(f"{root} holds no .tw-pddl file. docs/household.md says how to get the games.")
    return sorted(paths)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")


def _is_left_out(folder: str) -> bool:
    """The official tree has tasks with movable receptacles and sliced things, which ALFWorld never plays."""
    is_task = folder.startswith(("pick_", "look_at_"))
    return folder.startswith(".") or (is_task and ("movable" in folder or "Sliced" in folder))


def _own_splits(path: Path, root: Path) -> tuple[str, ...]:
    """Look from `root` down, and at `<split>/<task>/<trial>/game.tw-pddl`. Higher folders mean nothing."""
    folders = path.parts[len(root.parts) - 1 : -1]
    if path.name == "game.tw-pddl":
        folders += path.parts[-4:-3]
    return next((OWN_SPLITS[name] for name in reversed(folders) if name in OWN_SPLITS), ())
