"""The world folder: `world.json`, `data.sqlite` and `tasks.jsonl`. It is data, and runs no code."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, InvalidAction, unknown_name
from gym_agents.core.files import atomic_file, read_text, read_versioned, write_json, write_text
from gym_agents.core.schema import validate
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import BUILT_IN_TOOLS, WORLD_FORMAT, Table, WorldSpec
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.values import is_stored_form
from gym_agents.worlds.world import World

FILES = ("world.json", "data.sqlite", "tasks.jsonl")


def save_world(world: World, folder: Path) -> None:
    """Write `world.json` last, so that a folder that has it is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_file(folder / "data.sqlite") as file:
        file.write(world.image)
    lines = [task.model_dump_json(exclude_defaults=True) + "\n" for task in world.tasks]
    write_text(folder / "tasks.jsonl", "".join(lines))
    write_json(folder / "world.json", world.spec.model_dump(mode="json"))


def find_worlds(path: Path) -> list[Path]:
    """List the world that a folder is, or the worlds that it holds."""
    if not path.is_dir():
        advice = " Give the folder that holds it." if path.name in FILES and path.exists() else ""
        raise InputError(f"There is no world folder {path}.{advice}")
    if (path / "world.json").exists():
        return [path]
    folders = sorted(found.parent for found in path.glob("*/world.json"))
    if not folders:
        raise InputError(f"{path} is not a world or a folder of worlds: there is no world.json in it.")
    return folders


def load_world(folder: Path) -> World:
    """Open a world, or say which file is damaged and how."""
    spec = validate(WorldSpec, read_versioned(folder / "world.json", WORLD_FORMAT), folder / "world.json")
    image, tasks = _load_image(spec, folder / "data.sqlite"), read_tasks(folder)
    try:
        world = World(spec, image, tasks)
    except ValueError as error:
        raise InputError(f"{folder / 'world.json'}: {error}") from None
    for task in tasks:
        try:
            _check_task(world, task)
        except (ValueError, InvalidAction, sqlite3.Error) as error:
            raise InputError(f"{folder / 'tasks.jsonl'}: task {task.id}: {error}") from None
    return world


def read_tasks(folder: Path) -> list[WorldTask]:
    path = folder / "tasks.jsonl"
    tasks = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                tasks.append(validate(WorldTask, json.loads(line), f"{path}, line {number}"))
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {number}: this is not valid JSON ({error.msg}).") from None
    if not tasks:
        raise InputError(f"{path} holds no tasks.")
    return tasks


def _load_image(spec: WorldSpec, path: Path) -> bytes:
    """Copy only rows, into tables made from the spec, so that triggers and views in the file never run."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as stored:
            return build_image(spec, {table.name: _stored_rows(stored, table) for table in spec.tables})
    except (sqlite3.Error, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None


def _stored_rows(stored: sqlite3.Connection, table: Table) -> Iterator[Any]:
    kind = stored.execute("SELECT type FROM sqlite_master WHERE name = ?", [table.name]).fetchone()
    if kind != ("table",):
        raise ValueError(f"it has no table {table.name}")
    names = [column.name for column in table.columns]
    columns = ", ".join(f'"{table.name}"."{name}"' for name in names)
    return (
        dict(zip(names, row, strict=True)) for row in stored.execute(f'SELECT {columns} FROM "{table.name}"')
    )


def _check_task(world: World, task: WorldTask) -> None:
    *steps, ending = task.solution
    if ending.name not in BUILT_IN_TOOLS:
        raise ValueError("its solution must end with finish or refuse.")
    for step in steps:
        if step.name not in world.tools:
            raise ValueError(unknown_name("tool", step.name, world.tools))
        world.tools[step.name].read(step.arguments)
    for change in (*task.changes, *task.setup):
        table = world.spec.table(change.table)
        if set(change.key) != set(table.key):
            raise ValueError(f"a row of {table.name} is named by {', '.join(table.key)}.")
        for name, value in (change.key | change.values).items():
            if not is_stored_form(value, kind := table.column(name).type):
                raise ValueError(
                    f"{table.name}.{name} holds {kind} values, and {value!r} is not one as stored."
                )
    if task.setup:
        database = world.borrow_database()
        database.reset(task.setup)
        world.return_database(database)
