"""`synth worlds` as a function."""

import os
from pathlib import Path
from typing import get_args

from gym_agents.core.errors import InputError, require_count, unknown_name
from gym_agents.core.outputs import claim_folder
from gym_agents.core.progress import Progress
from gym_agents.synthesis.procedural.compose import Size, compose_world
from gym_agents.synthesis.report import MANIFEST, SynthReport, save_gated
from gym_agents.worlds.folder import load_world
from gym_agents.worlds.spec import WORLD_FORMAT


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
                report.add_world(load_world(folder))
            else:
                report.add_world(save_gated(compose_world(seed, index, size, tasks), folder))
            bar.advance()
    return report
