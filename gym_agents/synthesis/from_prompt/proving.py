"""Builds a draft's world and takes its tasks through the gate, keeping every fault for the model."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from gym_agents.core.errors import unknown_name
from gym_agents.core.hashing import digest
from gym_agents.synthesis.from_prompt.draft import Draft, Faults
from gym_agents.synthesis.from_prompt.wording import with_advice
from gym_agents.synthesis.gate.filling import Gated, both_splits
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Rejection
from gym_agents.synthesis.written import WrittenTask, propose_written
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WORLD_FORMAT, Table, Value
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.values import to_stored
from gym_agents.worlds.world import World


def prove_draft(draft: Draft) -> tuple[Gated, list[str]]:
    """Give the world with the tasks that pass, and the others' faults. An unsound world raises `Faults`."""
    world = _build(draft)
    tasks: list[WorldTask] = []
    faults, rejected = [], Counter[str]()
    try:
        gate = Gate(world)
        for index, written in enumerate(draft.tasks):
            try:
                tasks.append(_prove(gate, written, tasks))
            except Rejection as rejection:
                rejected[rejection.reason] += 1
                faults.append(f'tasks.{index} ("{written.request[:60]}"): {with_advice(rejection)}')
        gate.shake(tasks)
    except Rejection as rejection:
        raise Faults(f"The world is unsound: {with_advice(rejection)}", *faults) from None
    world.tasks = _with_splits(tasks)
    return Gated(world, rejected), faults


def _prove(gate: Gate, written: WrittenTask, earlier: Sequence[WorldTask]) -> WorldTask:
    try:
        task = gate.prove(propose_written(gate.world, written), f"task-{len(earlier):04}")
    except (ValueError, TypeError) as error:
        raise Rejection("the plan is not well formed", " ".join(str(error).split())) from None
    if any(task.solution == each.solution or task.request == each.request for each in earlier):
        raise Rejection("it repeats an earlier task")
    return task


def _with_splits(tasks: Sequence[WorldTask]) -> tuple[WorldTask, ...]:
    """Rank by hash, since a hash alone would often leave one split of so few tasks empty."""
    ranked = sorted(tasks, key=lambda task: digest(task.request))
    held_out = {task.id for task in ranked[: both_splits(len(tasks))["test"]]}
    return tuple(
        task.model_copy(update={"split": "test" if task.id in held_out else "train"}) for task in tasks
    )


def _build(draft: Draft) -> World:
    spec = draft.spec.model_copy(update={"format": WORLD_FORMAT, "origin": {"kind": "from-prompt"}})
    try:
        rows = {name: list(_stored_rows(spec.table(name), given)) for name, given in draft.rows.items()}
        image = build_image(spec, rows)
        _require_whole_references(image)
    except (ValueError, sqlite3.Error) as error:
        raise Faults(f"rows: {error}") from None
    try:
        return World(spec, image)
    except ValueError as error:
        raise Faults(f"spec: {error}") from None


def _stored_rows(table: Table, rows: Sequence[Mapping[str, Value]]) -> Iterator[dict[str, Value]]:
    names = [column.name for column in table.columns]
    for index, row in enumerate(rows):
        stored: dict[str, Value] = dict.fromkeys(names)
        for name, value in row.items():
            if name not in names:
                raise ValueError(f"{table.name}.{index}: {unknown_name('column', name, names)}")
            column = table.column(name)
            try:
                stored[name] = None if value is None else to_stored(value, column.type, column.choices)
            except ValueError as error:
                raise ValueError(f"{table.name}.{index}.{name} must be {error}.") from None
        yield stored


def _require_whole_references(image: bytes) -> None:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image)
        if broken := connection.execute("PRAGMA foreign_key_check").fetchone():
            raise ValueError(f"a row of {broken[0]} refers to a row of {broken[2]} that does not exist.")
