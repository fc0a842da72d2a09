"""Builds the retail world, and works out each task's changes by playing its gold actions."""

import datetime
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InputError, InvalidAction, unknown_name
from gym_agents.envs.toolworld.tau2.changes import Changes
from gym_agents.envs.toolworld.tau2.look_ups import LOOK_UPS
from gym_agents.envs.toolworld.tau2.source import GoldTask, Source, read_source
from gym_agents.envs.toolworld.tau2.tables import metadata
from gym_agents.synthesis.authored.assembly import assemble
from gym_agents.synthesis.authored.definition import PythonWorld
from gym_agents.synthesis.authored.loading import Loaded
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.tasks import Call, WorldTask
from gym_agents.worlds.world import World

_DESCRIPTION = "You serve the customers of an online shop, by the policy below."
_ENDING = "Only the changes to the database are graded. Call finish when there is nothing more to do."


@dataclass(frozen=True, slots=True)
class Retail:
    world: World
    splits: dict[str, list[str]]
    """The ids of each split's tasks, left out or not."""
    left_out: dict[str, str]
    """Why each of the benchmark's tasks that is not in the world is not."""


def load_retail(folder: Path, *, faithful: bool) -> Retail:
    source = read_source(folder)
    world = _build(source, folder, faithful)
    tasks, left_out = [], {}
    for gold in source.tasks:
        for action in gold.actions:
            if action.name not in world.tools:
                cause = unknown_name("tool", action.name, world.tools)
                raise InputError(f"{folder / 'tasks.json'}: task {gold.id}: {cause}")
        task, fault = _play(world, gold, "test" if gold.id in source.splits.get("test", ()) else "train")
        if fault and not faithful:
            left_out[gold.id] = fault
        else:
            tasks.append(task)
    world.tasks = tuple(tasks)
    return Retail(world, source.splits, left_out)


def _build(source: Source, folder: Path, faithful: bool) -> World:
    declared = PythonWorld(
        name="tau2-retail",
        description=_DESCRIPTION,
        today=datetime.date.min,
        tables=metadata,
        rows=source.rows,
        policy=[source.policy],
    )
    for look_up in LOOK_UPS:
        declared.tool(look_up, verbatim=faithful)
    for change in Changes(faithful).tools:
        declared.tool(change, writes=True, verbatim=faithful)
    world = assemble(None, [Loaded(declared, str(folder / "db.json"), "")])
    # The domain has no clock, so the usual instructions, which give the date, would make one up.
    world.instructions = f"{_DESCRIPTION} {_ENDING}\n\n{source.policy}"
    return world


def _play(world: World, gold: GoldTask, split: str) -> tuple[WorldTask, str | None]:
    """Give the task, whose solution is the gold actions that succeed, and its fault if it has one."""
    # Built unchecked, since `faithful` keeps the tasks that ask for no change.
    task = WorldTask.model_construct(id=gold.id, split=split, request=gold.request)
    solution, fault = [], None
    with closing(Attempt(world, task)) as attempt:
        for action in gold.actions:
            try:
                attempt.call(ToolCall(action.name, action.arguments))
                solution.append(Call(name=action.name, arguments=action.arguments))
            except InvalidAction as error:
                if world.tools[action.name].writes:
                    fault = fault or f"its gold write {action.name} fails: {error}"
        changes = tuple(attempt.database.changes())
    writes = {call.name for call in solution if world.tools[call.name].writes}
    worked_out = {
        "type": "several_changes" if len(writes) > 1 else next(iter(writes), "no_change"),
        "difficulty": len(solution),
        "solution": (*solution, Call(name="finish")),
        "changes": changes,
    }
    return task.model_copy(update=worked_out), fault or (None if changes else "doing nothing passes it")
