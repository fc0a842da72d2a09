"""The `synth` commands as functions: they make worlds, write them to a folder and report."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from gym_agents.core.errors import InputError, require_count, unknown_name
from gym_agents.core.hashing import digest_files
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.core.progress import Progress
from gym_agents.synthesis.from_db.derive import derive_world
from gym_agents.synthesis.from_db.source import files_of, read_source
from gym_agents.synthesis.gate import Gated
from gym_agents.synthesis.procedural import Size, compose_world
from gym_agents.worlds.folder import load_world, save_world
from gym_agents.worlds.spec import WORLD_FORMAT
from gym_agents.worlds.world import World

MANIFEST = "synth.json"


@dataclass(slots=True)
class SynthReport:
    """What a `synth` job made."""

    out: str
    worlds: int = 0
    tasks: int = 0
    test_tasks: int = 0
    tools: int = 0
    rejected: int = 0
    """How many proposed tasks failed the gate."""
    reasons: dict[str, int] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """The parts of a source database that are not in the world."""


def synth_worlds(
    out: str | os.PathLike[str],
    *,
    count: int = 1,
    seed: int = 0,
    size: Size = "medium",
    tasks: int = 10,
    progress: bool = False,
) -> SynthReport:
    """Write `count` procedural worlds of `tasks` tasks each into `out`, a folder a world."""
    require_count("count", count)
    require_count("tasks", tasks)
    if size not in get_args(Size):
        raise InputError(unknown_name("size", size, get_args(Size)))
    report = SynthReport(str(out))
    settings = {"kind": "worlds", "count": count, "seed": seed, "size": size, "tasks": tasks}
    with (
        claim_folder(Path(out), MANIFEST, WORLD_FORMAT, settings),
        Progress("worlds", count, enabled=progress) as bar,
    ):
        for index in range(count):
            folder = Path(out) / f"world-{index:04}"
            if (folder / "world.json").exists():
                _count(report, load_world(folder))
            else:
                _count(report, _save(compose_world(seed, index, size, tasks), folder))
            bar.advance()
    return report


def synth_from_db(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    tasks: int = 200,
    seed: int = 0,
    tables: Sequence[str] = (),
    tiny: bool = False,
) -> SynthReport:
    """Write a world with up to `tasks` tasks, made from a SQLite file that is only read.

    `tables` limits which tables get tools. `tiny` keeps one table's look-up and a few changes.
    """
    require_count("tasks", tasks)
    folder, path = Path(out), Path(source).expanduser()
    copied = read_source(path)
    settings = {"kind": "from-db", "source": digest_files(files_of(path)), "tasks": tasks, "seed": seed}
    settings |= {"tables": list(tables), "tiny": tiny}
    is_made = begun_with(folder, MANIFEST, WORLD_FORMAT, settings) and (folder / "world.json").exists()
    # Deriving comes first, so that a wrong option leaves no folder behind.
    gated = None if is_made else derive_world(copied, tasks=tasks, seed=seed, tables=tables, tiny=tiny)
    report = SynthReport(str(out))
    with claim_folder(folder, MANIFEST, WORLD_FORMAT, settings):
        _count(report, _save(gated, folder) if gated else load_world(folder))
    return report


def _save(gated: Gated, folder: Path) -> World:
    world = gated.world
    world.spec = world.spec.model_copy(
        update={"origin": world.spec.origin | {"rejected": dict(gated.rejected)}}
    )
    save_world(world, folder)
    return world


def _count(report: SynthReport, world: World) -> None:
    origin: dict[str, Any] = world.spec.origin
    report.worlds += 1
    report.tasks += len(world.tasks)
    report.test_tasks += sum(task.split == "test" for task in world.tasks)
    report.tools += len(world.tools)
    report.reasons = dict(Counter(report.reasons) + Counter(origin.get("rejected", {})))
    report.rejected = sum(report.reasons.values())
    report.left_out += origin.get("left_out", [])
