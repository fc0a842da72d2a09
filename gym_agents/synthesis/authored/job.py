"""`synth gate` as a function."""

import itertools
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest_files
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.synthesis.authored.assembly import assemble
from gym_agents.synthesis.authored.binding import require_bound_text
from gym_agents.synthesis.authored.definition import PythonWorld
from gym_agents.synthesis.authored.loading import Source, Sources, load_sources
from gym_agents.synthesis.authored.own_tasks import OwnTask, prove_own, read_written_tasks
from gym_agents.synthesis.authored.replay import prove_again
from gym_agents.synthesis.gate.filling import Gated
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Rejection
from gym_agents.synthesis.report import MANIFEST, SynthReport, save_gated
from gym_agents.worlds.folder import FILES, find_worlds, read_image, read_spec, read_tasks
from gym_agents.worlds.python_tool import ToolBug
from gym_agents.worlds.spec import WORLD_FORMAT
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

_FAILURES_QUOTED = 5


@dataclass(frozen=True, slots=True)
class FailedTask:
    task: str
    """A stored task's id, or the file and the place in it of one that was added."""
    request: str
    reason: str
    """One of a few, so that they can be counted."""
    detail: str

    def __str__(self) -> str:
        return f'{self.task} ("{" ".join(self.request.split())[:80]}"): {self.detail}'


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
    failed = _prove(made, stored, own)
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


def _prove(world: World, stored: Sequence[WorldTask], own: Sequence[tuple[str, OwnTask]]) -> list[FailedTask]:
    """Give the world its proved tasks, and return the others."""
    try:
        # First before any random call, which might show the same fault as a bare syntax error.
        require_bound_text(world)
        gate = Gate(world)
        # A task that is added again takes the place of its stored self.
        added = {(task.request, repr(tuple(task.setup))) for _, task in own}
        kept, failed = _prove_stored(
            gate, [each for each in stored if (each.request, repr(each.setup)) not in added]
        )
        proved, failed_own = _prove_own(gate, own, {task.id for task in kept})
        world.tasks = (*kept, *proved)
        require_bound_text(world)
        gate.shake(world.tasks)
    except Rejection as rejection:
        raise InputError(f"The world is not sound: {rejection}.") from None
    except ToolBug as bug:
        raise InputError(str(bug)) from bug
    failed = [*failed_own, *failed]
    if not world.tasks:
        causes = "".join(f"\n  {each}" for each in failed[:_FAILURES_QUOTED])
        raise InputError(
            f"No task passed the gate.{causes or ' Add some with world.task(...) or --tasks-file.'}"
        )
    return failed


def _prove_stored(gate: Gate, tasks: Sequence[WorldTask]) -> tuple[list[WorldTask], list[FailedTask]]:
    kept, failed = [], []
    for task in tasks:
        try:
            prove_again(gate, task)
            kept.append(task)
        except Rejection as rejection:
            failed.append(FailedTask(task.id, task.request, rejection.reason, str(rejection)))
    return kept, failed


def _prove_own(
    gate: Gate, tasks: Sequence[tuple[str, OwnTask]], taken: set[str]
) -> tuple[list[WorldTask], list[FailedTask]]:
    ids = (name for number in itertools.count() if (name := f"own-{number:04}") not in taken)
    proved: dict[str, list[WorldTask]] = {}
    failed = []
    for (place, own), task_id in zip(tasks, ids, strict=False):
        try:
            task = prove_own(gate, own, task_id)
            for twin in proved.get(task.request, ()):
                if twin.setup == task.setup or twin.split != task.split:
                    raise Rejection(
                        "an earlier task has the same request", "twins differ in setup and share a split"
                    )
            proved.setdefault(task.request, []).append(task)
        except Rejection as rejection:
            failed.append(FailedTask(place, own.request, rejection.reason, str(rejection)))
    # The difficulty is in `info`, where it must not tell twins apart.
    evened = [
        task.model_copy(update={"difficulty": max(twin.difficulty for twin in twins)})
        for twins in proved.values()
        for task in twins
    ]
    return evened, failed
