"""`synth worlds` as a function."""

import os
from dataclasses import asdict
from functools import partial
from pathlib import Path

from gym_agents.core.errors import require_count
from gym_agents.core.outputs import claim_folder
from gym_agents.core.progress import Progress
from gym_agents.synthesis.procedural.compose import Design, Size, compose_world
from gym_agents.synthesis.procedural.workers import map_in_processes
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
    difficulty: int | str | None = None,
    domain: str | None = None,
    canaries: float | None = None,
    workers: int = 1,
    progress: bool = False,
) -> SynthReport:
    """Write `count` procedural worlds of `tasks` tasks each into `out`, a folder a world.

    `difficulty` is a number of calls or a range such as `"4-8"`. `canaries` is the share of worlds with
    planted instructions. The number of `workers` makes no difference to the files.
    """
    require_count("count", count)
    require_count("workers", workers)
    design, report = Design(size, tasks, difficulty, domain, canaries), SynthReport(str(out))
    settings = {"kind": "worlds", "count": count, "seed": seed, **asdict(design)}
    settings["difficulty"] = [design.calls[0], design.calls[-1]]
    with (
        claim_folder(Path(out), MANIFEST, WORLD_FORMAT, settings),
        Progress("worlds", count, enabled=progress) as bar,
    ):
        for made in map_in_processes(partial(_make, Path(out), seed, design), range(count), workers):
            report.add(made)
            bar.advance()
    return report


def _make(out: Path, seed: int, design: Design, index: int) -> SynthReport:
    folder, report = out / f"world-{index:04}", SynthReport(str(out))
    is_made = (folder / "world.json").exists()
    report.add_world(
        load_world(folder) if is_made else save_gated(compose_world(seed, index, design), folder)
    )
    return report
