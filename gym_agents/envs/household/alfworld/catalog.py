"""Puts the games under a path in their splits."""

from collections.abc import Iterator
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import split_by_content
from gym_agents.envs.household.alfworld.game_file import GameFile, inspect_file
from gym_agents.envs.household.alfworld.tree import game_paths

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
    games: list[GameFile] = []
    present: set[str] = set()

    def is_needed(folder: str) -> bool:
        """Of another split, it is enough to know that it has a game."""
        splits = OWN_SPLITS.get(folder, ())
        return not splits or split in (*splits, "all") or not present.issuperset(splits)

    copies: list[GameFile] = []
    for path in game_paths(root, is_needed):
        splits = _own_splits(path, root)
        if splits and split not in (*splits, "all"):
            if not present.issuperset(splits) and not _is_unsolvable(path):
                present.update(splits)
        elif game := inspect_file(path):
            present.update(splits)
            (games if splits else copies).append(game)
    for game, splits in _splits_of_copies(copies):
        present.update(splits)
        if split in (*splits, "all"):
            games.append(game)
    if not present:
        raise InputError(f'No game at {root} has "solvable": true. Like ALFWorld, this skips the others.')
    return sorted(games, key=lambda game: (game.content, game.version)), present


def _is_unsolvable(path: Path) -> bool:
    """A broken file is reported when its own split is opened, and does not stop another."""
    try:
        return inspect_file(path) is None
    except InputError:
        return False


def _splits_of_copies(games: list[GameFile]) -> Iterator[tuple[GameFile, tuple[str, ...]]]:
    """Outside the tree, a name such as `valid_seen__…` keeps a game's split.

    If no name says `train`, the hash decides `train` and `test`, so that the default split has games.
    """
    prefixes = [game.path.name.partition("__")[0] for game in games]
    has_train = "train" in prefixes
    for game, prefix in zip(games, prefixes, strict=True):
        if prefix not in OWN_SPLITS:
            yield game, (split_by_content(game.content),)
        else:
            yield game, OWN_SPLITS[prefix] if has_train else (prefix, split_by_content(game.content))


def _own_splits(path: Path, root: Path) -> tuple[str, ...]:
    """Look from `root` down, and at `<split>/<task>/<trial>/game.tw-pddl`. Higher folders mean nothing."""
    folders = path.parts[len(root.parts) - 1 : -1]
    if path.name == "game.tw-pddl":
        folders += path.parts[-4:-3]
    return next((OWN_SPLITS[name] for name in reversed(folders) if name in OWN_SPLITS), ())
