"""`synth worlds` as a function."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gym_agents.core.errors import require_count
from gym_agents.core.executor import executing
from gym_agents.core.files import atomic_file
from gym_agents.core.outputs import claim_folder
from gym_agents.core.progress import Progress
from gym_agents.synthesis.procedural.compose import compose_world
from gym_agents.synthesis.procedural.design import Design, Size
from gym_agents.synthesis.procedural.workers import map_in_processes
from gym_agents.synthesis.report import MANIFEST, SynthReport, save_gated
from gym_agents.worlds.folder import has_world, load_world
from gym_agents.worlds.spec import WORLD_FORMAT

if TYPE_CHECKING:
    from gym_agents.core.cluster import Cluster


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
    workers: int | None = None,
    executor: str = "local",
    progress: bool = False,
) -> SynthReport:
    """Write `count` procedural worlds of `tasks` tasks each into `out`, a folder a world.

    `difficulty` is a number of calls or a range such as `"4-8"`. `canaries` is the share of worlds with
    planted instructions. `workers` is by default one, or with `executor="ray"` one for each of the cluster's
    CPUs. Neither makes a difference to the files.
    """
    require_count("count", count)
    require_count("workers", 1 if workers is None else workers)
    design, report = Design(size, tasks, difficulty, domain, canaries), SynthReport(str(out))
    settings = {"kind": "worlds", "count": count, "seed": seed, **asdict(design)}
    del settings["kinds"]
    settings["difficulty"] = [design.calls[0], design.calls[-1]]
    with (
        executing(executor, min(workers or count, count)) as cluster,
        claim_folder(Path(out), MANIFEST, WORLD_FORMAT, settings),
        Progress("worlds", count, enabled=progress) as bar,
    ):
        if cluster:
            reports = _make_on(cluster, Path(out), seed, design, count)
        else:
            reports = map_in_processes(partial(_make, Path(out), seed, design), range(count), workers or 1)
        for made in reports:
            report.add(made)
            bar.advance()
    return report


def _make(out: Path, seed: int, design: Design, index: int) -> SynthReport:
    folder, report = _folder(out, index), SynthReport(str(out))
    is_made = has_world(folder)
    report.add_world(
        load_world(folder) if is_made else save_gated(compose_world(seed, index, design), folder)
    )
    return report


def _make_on(cluster: "Cluster", out: Path, seed: int, design: Design, count: int) -> Iterator[SynthReport]:
    """The workers send their files here, so the nodes need share no disk."""
    missing = []
    for index in range(count):
        if has_world(_folder(out, index)):
            yield _make(out, seed, design, index)
        else:
            missing.append(index)
    for index, report, files in cluster.map(partial(_make_files, seed, design), missing):
        _folder(out, index).mkdir(exist_ok=True)
        # world.json comes last, since it marks a whole world.
        for name in sorted(files, key=lambda name: name == "world.json"):
            with atomic_file(_folder(out, index) / name) as file:
                file.write(files[name])
        yield report


def _make_files(seed: int, design: Design, index: int) -> tuple[int, SynthReport, dict[str, bytes]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = _make(Path(scratch), seed, design, index)
        return (
            index,
            report,
            {path.name: path.read_bytes() for path in _folder(Path(scratch), index).iterdir()},
        )


def _folder(out: Path, index: int) -> Path:
    return out / f"world-{index:04}"
