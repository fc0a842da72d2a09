"""`ToolWorld-v0`: the tasks of a world's folder, or of a folder of worlds."""

import functools
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gym_agents.core.hashing import digest, digest_files
from gym_agents.envs.toolworld.env import WorldEnv
from gym_agents.synthesis.authored.loading import Sources, load_sources
from gym_agents.worlds.folder import FILES, find_worlds, glance_at, load_world, read_tasks
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.tools import WorldTool
from gym_agents.worlds.world import World

_WORLDS_IN_TURN = 32
_WORLDS_KEPT_OPEN = 3 * _WORLDS_IN_TURN


class ToolWorld(WorldEnv):
    """Plays stored worlds. They are opened when first needed, and shared by all environments of a process."""

    def __init__(self, world: str | os.PathLike[str], tools: Sources = None, **options: Any) -> None:
        """`tools` is the Python file, or a list of them, that defines the worlds' Python tools. It is run."""
        super().__init__(**options)
        folders = tuple(find_worlds(Path(world).expanduser()))
        sources = load_sources(tools)
        code = tuple(tool for source in sources for tool in source.world.tools.values())
        self._shelf = _shelf(folders, code, _stamps(folders))
        self.fingerprint = self._shelf.fingerprint
        if sources:
            self.fingerprint = digest([self.fingerprint, *(source.fingerprint for source in sources)])
        self.use_tasks(self._shelf.splits, lambda task: [self._shelf.splits[task]])

    def locate(self) -> tuple[World, WorldTask]:
        world_index, task_index = self.task
        world = self._shelf.open(world_index)
        return world, world.tasks[task_index]


class _Shelf:
    """The index of some worlds' tasks. Worlds take turns in it, so that any first few tasks cover many."""

    def __init__(self, folders: tuple[Path, ...], tools: tuple[WorldTool, ...]) -> None:
        for folder in folders:
            glance_at(folder, [tool.name for tool in tools])
        absolute = [folder.resolve() for folder in folders]
        self.open: Callable[[int], World] = functools.lru_cache(_WORLDS_KEPT_OPEN)(
            lambda index: load_world(absolute[index], tools)
        )
        self.open(0)
        splits = {
            (world_index, task_index): task.split
            for world_index, folder in enumerate(folders)
            for task_index, task in enumerate(read_tasks(folder))
        }
        self.splits = {task: splits[task] for task in _in_turns(splits)}
        self.fingerprint = digest_files(path for folder in folders for path in _present_files(folder))


def _in_turns(splits: Mapping[tuple[int, int], str]) -> list[tuple[int, int]]:
    """Only as many worlds of a split take turns as stay open, so that playing in order loads each once."""
    ranks: dict[str, dict[int, int]] = defaultdict(dict)
    for (world_index, _), split in splits.items():
        ranks[split].setdefault(world_index, len(ranks[split]))

    def place(task: tuple[int, int]) -> tuple[int, int, int]:
        world_index, task_index = task
        return ranks[splits[task]][world_index] // _WORLDS_IN_TURN, task_index, world_index

    return sorted(splits, key=place)


@functools.lru_cache(8)
def _shelf(
    folders: tuple[Path, ...], tools: tuple[WorldTool, ...], stamps: tuple[tuple[int, ...], ...]
) -> _Shelf:
    """`stamps` is part of the cache's key, so that an edited world is read again."""
    return _Shelf(folders, tools)


def _stamps(folders: tuple[Path, ...]) -> tuple[tuple[int, ...], ...]:
    stats = (path.stat() for folder in folders for path in _present_files(folder))
    return tuple((stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats)


def _present_files(folder: Path) -> list[Path]:
    return [folder / name for name in FILES if (folder / name).is_file()]
