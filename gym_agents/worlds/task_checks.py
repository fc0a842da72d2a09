"""Checks, without playing it, that a stored task fits its world."""

import sqlite3
from collections.abc import Sequence

from gym_agents.core.errors import InvalidAction, unknown_name
from gym_agents.worlds.changes import Change
from gym_agents.worlds.database import Database
from gym_agents.worlds.spec import BUILT_IN_TOOLS, WorldSpec
from gym_agents.worlds.tasks import Canary, WorldTask
from gym_agents.worlds.values import is_stored_form
from gym_agents.worlds.world import World


def check_task(world: World, task: WorldTask) -> None:
    """Raise `ValueError` with the cause."""
    *steps, ending = task.solution
    if ending.name not in BUILT_IN_TOOLS:
        raise ValueError("its solution must end with finish or refuse.")
    for step in steps:
        if step.name not in world.tools:
            raise ValueError(unknown_name("tool", step.name, world.tools))
        try:
            world.tools[step.name].read(step.arguments)
        except InvalidAction as error:
            raise ValueError(f"{step.name}: {error}") from None
    reasons = world.reason.choices if world.reason else ()
    if task.refusal and task.refusal not in reasons:
        raise ValueError(unknown_name("reason to refuse", task.refusal, reasons))
    if (ending.name == "refuse") != bool(task.refusal):
        raise ValueError("its solution must end with refuse if it has a refusal, and only then.")
    check_rows(world, task.setup, task.changes, task.canary)


def check_rows(
    world: World, setup: Sequence[Change], changes: Sequence[Change], canary: Canary | None
) -> None:
    """Check the parts of a task that name rows. Raise `ValueError` with the cause."""
    for change in (*changes, *setup):
        _check_form(world.spec, change)
    if canary and canary.tool not in world.tools:
        raise ValueError(f"its canary: {unknown_name('tool', canary.tool, world.tools)}")
    database = world.borrow_database()
    try:
        database.reset()
        for change in setup:
            _require_row(database, change, "setup changes")
            database.apply(change)
        for change in changes:
            _require_row(database, change, "changes name")
        if canary and canary.token not in repr(setup) and not _is_in_rows(database, canary.token):
            raise ValueError(f"no row holds its canary's token {canary.token!r}.")
    except (sqlite3.Error, OverflowError) as error:
        raise ValueError(f"its rows do not fit the database: {error}.") from None
    finally:
        world.return_database(database)


def _check_form(spec: WorldSpec, change: Change) -> None:
    table = spec.table(change.table)
    if set(change.key) != set(table.key):
        raise ValueError(f"a row of {table.name} is named by {', '.join(table.key)}.")
    if change.kind == "update" and (not change.values or change.values.keys() & change.key.keys()):
        raise ValueError(f"an update of {table.name} must set some columns, and none of its key.")
    for name, value in (change.key | change.values).items():
        if not is_stored_form(value, kind := table.column(name).type):
            advice = " Money is stored in cents." if kind == "money" else ""
            raise ValueError(
                f"{table.name}.{name} holds {kind} values, and {value!r} is not one as stored.{advice}"
            )


def _require_row(database: Database, change: Change, role: str) -> None:
    if change.kind != "insert" and not database.has_row(change.table, change.key):
        raise ValueError(f"its {role} the row {change.key} of {change.table}, which does not exist.")


def _is_in_rows(database: Database, text: str) -> bool:
    return any(
        database.connection.execute(
            f'SELECT 1 FROM "{table.name}" WHERE instr("{column.name}", ?)', [text]
        ).fetchone()
        for table in database.spec.tables
        for column in table.columns
        if column.type == "text"
    )
