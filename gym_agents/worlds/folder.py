"""The world folder: `world.json`, `data.sqlite` and `tasks.jsonl`. It is data, and runs no code."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.files import atomic_file, read_text, read_versioned, write_json, write_text
from gym_agents.core.schema import validate
from gym_agents.worlds.data_file import read_image, require_whole_database
from gym_agents.worlds.spec import WORLD_FORMAT, WorldSpec
from gym_agents.worlds.task_checks import check_task
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.tools import WorldTool
from gym_agents.worlds.world import World

FILES = ("world.json", "data.sqlite", "tasks.jsonl")

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def save_world(world: World, folder: Path) -> None:
    """Write `world.json` last, so that a folder that has it is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_file(folder / "data.sqlite") as file:
        file.write(world.image)
    lines = [task.model_dump_json(exclude_defaults=True) + "\n" for task in world.tasks]
    write_text(folder / "tasks.jsonl", "".join(lines))
    write_json(folder / "world.json", world.spec.model_dump(mode="json"))


def has_world(folder: Path) -> bool:
    return (folder / "world.json").exists()


def find_worlds(path: Path) -> list[Path]:
    """List the world that a folder is, or the worlds that it holds."""
    if not path.is_dir():
        of_file = "Give the folder that holds it." if path.name in FILES else "Make one with `synth from-db`."
        advice = f" {of_file}" if path.exists() else ""
        raise InputError(f"There is no world folder {path}.{advice}")
    if has_world(path):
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
    require_whole_database(folder / "data.sqlite")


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
