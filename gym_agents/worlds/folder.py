"""The world folder: `world.json`, `data.sqlite` and `tasks.jsonl`. It is data, and runs no code."""

import json
import re
import sqlite3
import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.files import atomic_file, read_text, read_versioned, write_json, write_text
from gym_agents.core.schema import validate
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WORLD_FORMAT, Table, WorldSpec
from gym_agents.worlds.task_checks import check_task
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.tools import WorldTool
from gym_agents.worlds.world import World

FILES = ("world.json", "data.sqlite", "tasks.jsonl")

# The file's mark, its page size and its number of pages.
_SQLITE_HEADER = struct.Struct(">16sH10xI")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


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
    patterns = [pattern for name in FILES for pattern in (name, f".{name}.partial")]
    begun = {found.parent for each in patterns for found in path.glob(f"*/{each}" if folders else each)}
    if unfinished := sorted(begun - set(folders)):
        raise InputError(
            f"{unfinished[0]} is a half-written world: it has no world.json. "
            "Run the command that made it again to finish it, or remove it."
        )
    if not folders:
        raise InputError(f"{path} is not a world or a folder of worlds: there is no world.json in it.")
    return folders


def glance_at(folder: Path, tools: Collection[str] = ()) -> None:
    """Refuse what shows without opening a world: a missing or cut file, or a Python tool not in `tools`."""
    needed = _read_json(folder).get("python_tools")
    _require_tools(folder, needed if isinstance(needed, list) else [], tools)
    _require_whole_database(folder / "data.sqlite")


def load_world(folder: Path, tools: Sequence[WorldTool] = ()) -> World:
    """Open a world, or say which file is damaged and how. It takes from `tools` those that it names."""
    spec, given = read_spec(folder), {tool.name: tool for tool in tools}
    _require_tools(folder, spec.python_tools, given)
    image, tasks = read_image(spec, folder), read_tasks(folder)
    try:
        world = World(spec, image, tasks, [given[name] for name in spec.python_tools])
    except ValueError as error:
        raise InputError(f"{folder / 'world.json'}: {error}") from None
    for task in tasks:
        try:
            check_task(world, task)
        except ValueError as error:
            raise InputError(f"{folder / 'tasks.jsonl'}: task {task.id}: {error}") from None
    return world


def read_spec(folder: Path) -> WorldSpec:
    data, path = _read_json(folder), folder / "world.json"
    spec = validate(WorldSpec, data, path)
    _require_whole_characters(data, path)
    return spec


def read_tasks(folder: Path) -> list[WorldTask]:
    path = folder / "tasks.jsonl"
    tasks: dict[str, WorldTask] = {}
    for place, data in json_lines(path):
        task = validate(WorldTask, data, place)
        _require_whole_characters(data, place)
        if tasks.setdefault(task.id, task) is not task:
            raise InputError(f"{place}: an earlier task has the id {task.id!r} too.")
    if not tasks:
        raise InputError(f"{path} holds no tasks.")
    return list(tasks.values())


def json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the place and the value of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield f"{path}, line {number}", json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "a value is too large or too deep")
                raise InputError(f"{path}, line {number}: this is not valid JSON ({cause}).") from None


def read_image(spec: WorldSpec, folder: Path) -> bytes:
    """Copy only rows, into tables made from the spec, so that triggers and views in the file never run."""
    _require_whole_database(path := folder / "data.sqlite")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as stored:
            image = build_image(spec, {table.name: stored_rows(stored, table) for table in spec.tables})
        require_whole_references(image)
    except (sqlite3.Error, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    return image


def require_whole_references(image: bytes) -> None:
    """Raise `ValueError` if a row refers to one that does not exist."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(image)
        for table, row_id, target, number in database.execute("PRAGMA foreign_key_check"):
            links = database.execute(
                'SELECT "from" FROM pragma_foreign_key_list(?) WHERE id = ?', [table, number]
            )
            names = [name for (name,) in links]
            columns = ", ".join(f'"{name}"' for name in names)
            values = database.execute(
                f'SELECT {columns} FROM "{table}" WHERE _rowid_ = ?', [row_id]
            ).fetchone()
            cells = " and ".join(f"{name} {value!r}" for name, value in zip(names, values, strict=True))
            raise ValueError(f"a row of {table} has {cells}, but {target} has no such row")


def stored_rows(stored: sqlite3.Connection, table: Table) -> Iterator[Any]:
    kind = stored.execute("SELECT type FROM sqlite_master WHERE name = ?", [table.name]).fetchone()
    if kind != ("table",):
        raise ValueError(f"it has no table {table.name}")
    names = [column.name for column in table.columns]
    columns = ", ".join(f'"{table.name}"."{name}"' for name in names)
    return (
        dict(zip(names, row, strict=True)) for row in stored.execute(f'SELECT {columns} FROM "{table.name}"')
    )


def _read_json(folder: Path) -> dict[str, Any]:
    try:
        return read_versioned(folder / "world.json", WORLD_FORMAT)
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError(f"{folder / 'world.json'}: a value is too large or too deep.") from None


def _require_whole_characters(data: Any, place: object) -> None:
    """JSON can spell half of a surrogate pair, which could then be neither stored nor sent to a model."""
    if found := _HALF_CHARACTER.search(json.dumps(data, ensure_ascii=False)):
        raise InputError(f"{place}: {found[0]!a} is half of a character.")


def _require_tools(folder: Path, needed: Sequence[object], given: Collection[str]) -> None:
    if missing := [str(name) for name in needed if str(name) not in given]:
        raise InputError(
            f"{folder} needs tools written in Python: {', '.join(missing)}. A world folder holds no code, so "
            "pass the file that defines them as the option tools=. On the command line: -o tools=FILE.py"
        )


def _require_whole_database(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with path.open("rb") as file:
            header = file.read(_SQLITE_HEADER.size).ljust(_SQLITE_HEADER.size, b"\0")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    mark, page_size, pages = _SQLITE_HEADER.unpack(header)
    if mark != b"SQLite format 3\0":
        raise InputError(f"{path} is damaged: it is not a SQLite file.")
    if (size := path.stat().st_size) < page_size * pages:
        raise InputError(f"{path} is damaged: it is cut short, at {size} of {page_size * pages} bytes.")
    log = path.with_name(f"{path.name}-wal")
    if log.is_file() and log.stat().st_size:
        raise InputError(f"{path} has edits that are still in {log.name}. Close the program that made them.")
