"""A suite file: named entries, each an environment, its options and a frozen set of its tasks."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pydantic

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.files import read_text, without_format
from gym_agents.core.options import parameters_of
from gym_agents.core.registry import factory_of, is_question_file
from gym_agents.core.schema import Strict, validate, value_of
from gym_agents.core.yaml_nodes import MAX_YAML_MB, compose_yaml

SUITE_FORMAT = 1
BUILT_IN_FOLDER = Path(__file__).with_name("built_in")
_SUFFIXES = (".yaml", ".yml")


class Entry(Strict):
    env: str
    options: dict[str, Any] | None = None
    split: str = "test"
    tasks: Annotated[pydantic.StrictInt, pydantic.Field(ge=1)] | None = None
    hash: Annotated[str, pydantic.Field(pattern="^[0-9a-f]{16}$")] | None = None


class SuiteFile(Strict):
    format: Annotated[pydantic.StrictInt, pydantic.Field(ge=1)] = SUITE_FORMAT
    description: str | None = None
    include: list[str] = []  # noqa: RUF012 (pydantic copies it)
    entries: dict[str, Entry] = {}  # noqa: RUF012


@dataclass(frozen=True, slots=True)
class Suite:
    name: str
    entries: dict[str, Entry]
    """With those of included suites first, and with paths made absolute."""


def built_in_suites() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob("*.yaml"))


def names_suite(name: str | os.PathLike[str]) -> bool:
    """Say whether what `eval` was given is a suite, and not an environment."""
    return str(name) in built_in_suites() or str(name).lower().endswith(_SUFFIXES)


def suite_path(name: str | os.PathLike[str], beside: Path = Path()) -> Path:
    if not names_suite(name):
        raise InputError(f"{unknown_name('suite', name, built_in_suites())} A suite's file ends in .yaml.")
    is_file = str(name).lower().endswith(_SUFFIXES)
    return beside / Path(name).expanduser() if is_file else BUILT_IN_FOLDER / f"{name}.yaml"


def load_suite(name: str | os.PathLike[str]) -> Suite:
    """Read a built-in suite, or a file."""
    path = suite_path(name)
    return Suite(path.stem, _entries(path, ()))


def parse_suite(text: str, path: Path) -> SuiteFile:
    node = compose_yaml(text, path)
    data = value_of(node, path)
    if not isinstance(data, dict):
        raise InputError(f"{path} is not a suite: it needs `entries:`, each with a name and an `env:`.")
    data = without_format(data, SUITE_FORMAT, path)
    if isinstance(data.get("entries"), list):
        raise InputError(f"{path}: entries go by name, as in `easy: {{env: Sokoban-v0}}`, and not in a list.")
    file = validate(SuiteFile, data, path, node)
    if not file.entries and not file.include:
        raise InputError(f"{path} has no entries.")
    for name in file.entries:
        if not re.fullmatch(r"\w[\w.-]{0,59}", name):
            raise InputError(
                f"{path}: {name!r} cannot name an entry's folder. Use up to 60 letters, digits, - and _."
            )
    return file


def located(entry: Entry, folder: Path) -> Entry:
    """Make the paths in an entry, which are relative to its file's folder, good from anywhere."""
    source, colon, name = entry.env.rpartition(":")
    env = f"{_absolute(folder, source)}:{name}" if colon and source.endswith(".py") else entry.env
    env = _absolute(folder, env) if is_question_file(env) else env
    options = {key: _found(value, folder, env, key) for key, value in (entry.options or {}).items()}
    return entry.model_copy(update={"env": env, "options": {"split": entry.split} | options})


def _entries(path: Path, including: tuple[Path, ...]) -> dict[str, Entry]:
    if path.resolve() in including:
        raise InputError(f"{path} includes itself.")
    file = parse_suite(read_text(path, MAX_YAML_MB), path)
    parts = [_entries(suite_path(name, path.parent), (*including, path.resolve())) for name in file.include]
    parts.append({name: located(entry, path.parent) for name, entry in file.entries.items()})
    entries: dict[str, Entry] = {}
    for name, entry in (pair for part in parts for pair in part.items()):
        # Some file systems take names that differ only in case for one folder.
        if any(name.lower() == each.lower() and (each, entries[each]) != (name, entry) for each in entries):
            raise InputError(f"{path}: two entries are named {name!r}. Rename one.")
        entries[name] = entry
    return entries


def _found(value: Any, folder: Path, env: str, key: str) -> Any:
    """A plain word such as `easy` is a path only if the option takes one, whatever lies beside the file."""
    if isinstance(value, list):
        return [_found(each, folder, env, key) for each in value]
    if not isinstance(value, str) or not value:
        return value
    file, colon, name = value.partition(".py:")
    file += ".py" if colon else ""
    is_there = os.path.exists(_absolute(folder, file))  # noqa: PTH110 (long text is no error to it)
    if not is_there or not ("." in file or "/" in file or _takes_path(env, key)):
        return value
    return _absolute(folder, file) + (f":{name}" if colon else "")


def _takes_path(env: str, key: str) -> bool:
    parameter = parameters_of(factory_of(env))[0].get(key)
    return parameter is None or "Path" in str(parameter.annotation)


def _absolute(folder: Path, name: str) -> str:
    return os.path.abspath(folder / os.path.expanduser(name))  # noqa: PTH100, PTH111 (neither raises)
