"""Takes a world's stored tasks and its author's own through the gate, keeping each failure."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from gym_agents.core.errors import InputError
from gym_agents.synthesis.authored.binding import require_bound_text
from gym_agents.synthesis.authored.own_tasks import OwnTask, prove_own
from gym_agents.synthesis.authored.replay import prove_again
from gym_agents.synthesis.gate.filling import with_one_difficulty
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Rejection
from gym_agents.worlds.python_tool import ToolBug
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


def prove_world(
    world: World, stored: Sequence[WorldTask], own: Sequence[tuple[str, OwnTask]]
) -> list[FailedTask]:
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
    return [task for twins in proved.values() for task in with_one_difficulty(twins)], failed
