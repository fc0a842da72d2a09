"""`synth gate` as a function."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest_files
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.synthesis.authored.assembly import assemble
from gym_agents.synthesis.authored.definition import PythonWorld
from gym_agents.synthesis.authored.loading import Source, Sources, load_sources
from gym_agents.synthesis.authored.own_tasks import OwnTask, read_written_tasks
from gym_agents.synthesis.authored.proving import FailedTask, prove_world
from gym_agents.synthesis.gate.filling import Gated
from gym_agents.synthesis.report import MANIFEST, SynthReport, save_gated
from gym_agents.worlds.data_file import read_image
from gym_agents.worlds.folder import FILES, find_worlds, read_spec, read_tasks
from gym_agents.worlds.spec import WORLD_FORMAT


@dataclass(slots=True)
class GateReport(SynthReport):
    failed: list[FailedTask] = field(default_factory=list)
    """The tasks that are not in the new world."""


def synth_gate(
    world: Source,
    out: str | os.PathLike[str],
    *,
    add: Sources = None,
    tasks_file: str | os.PathLike[str] | None = None,
) -> GateReport:
    """Write to `out` a world with the tasks that pass the gate. The source is only read.

    `world` is a world's folder, or a `PythonWorld` or the file of one. `add` takes more of the last two.
    """
    target, source = Path(out), _folder_of(world)
    if source and target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{source} is only read. Choose an output folder outside it.")
    spec = source and read_spec(source)
    base = (spec, read_image(spec, source)) if source and spec else None
    stored = read_tasks(source) if source else []
    additions = [*load_sources(None if source else world), *load_sources(add)]
    own: list[tuple[str, OwnTask]] = [
        (f"{addition.label}, task {number}", proposal)
        for addition in additions
        for number, proposal in enumerate(addition.world.proposals, 1)
    ]
    files = [] if tasks_file is None else [Path(tasks_file).expanduser()]
    own += [task for path in files for task in read_written_tasks(path)]
    settings = {
        "kind": "gate",
        "world": source and digest_files(source / name for name in FILES),
        "add": [addition.fingerprint for addition in additions],
        "tasks_file": digest_files(files),
    }
    begun_with(target, MANIFEST, WORLD_FORMAT, settings)
    made = assemble(base, additions, source / "world.json" if source else "")
    failed = prove_world(made, stored, own)
    report = GateReport(str(out), failed=failed)
    with claim_folder(target, MANIFEST, WORLD_FORMAT, settings):
        report.add_world(save_gated(Gated(made, Counter(each.reason for each in failed)), target))
    report.left_out.clear()
    return report


def _folder_of(world: Source) -> Path | None:
    if isinstance(world, PythonWorld) or Path(world).suffix == ".py":
        return None
    path = Path(world).expanduser()
    folders = find_worlds(path)
    if len(folders) > 1:
        raise InputError(f"{path} holds {len(folders)} worlds. Name one, such as {folders[0]}.")
    return folders[0]
