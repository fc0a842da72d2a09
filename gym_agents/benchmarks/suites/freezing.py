"""Writes the hash of each entry's tasks into a suite's file, and leaves the rest of its text as it is."""

import json
import os
from dataclasses import dataclass

import yaml

from gym_agents.benchmarks.evaluation import Benchmark
from gym_agents.benchmarks.suites.file import BUILT_IN_FOLDER, located, parse_suite, suite_path
from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text, write_text
from gym_agents.core.yaml_nodes import MAX_YAML_MB, compose_yaml


@dataclass(frozen=True, slots=True)
class Frozen:
    tasks: int
    hash: str
    was: str | None
    """The hash that the file held before."""


def freeze_suite(suite: str | os.PathLike[str]) -> dict[str, Frozen]:
    """Freeze the tasks of a file's own entries as they are now. Included suites keep their hashes."""
    path = suite_path(suite)
    if path.stem == str(suite):
        raise InputError(f"{suite} is built in, and is frozen already. Copy it from {BUILT_IN_FOLDER}.")
    text = read_text(path, MAX_YAML_MB)
    file, frozen = parse_suite(text, path), {}
    for name, entry in file.entries.items():
        try:
            found = located(entry, path.parent)
            benchmark = Benchmark.of(found.env, found.options, found.tasks, 1, 0, None)
            if (hashed := benchmark.hash_tasks()) is None:
                raise InputError("Its tasks do not follow from their seeds, so they cannot be frozen.")
            frozen[name] = Frozen(benchmark.tasks, hashed, entry.hash)
        except InputError as error:
            raise InputError(f"{path}, entry {name}: {error}") from None
    hashes = {name: each.hash for name, each in frozen.items() if each.hash != each.was}
    if not hashes:
        return frozen
    wanted = {
        name: each.model_copy(update={"hash": frozen[name].hash}) for name, each in file.entries.items()
    }
    edited = _with_hashes(text, hashes)
    try:
        is_sound = parse_suite(edited, path).entries == wanted
    except InputError:
        is_sound = False
    if not is_sound:
        listed = ", ".join(f'{name}: "{value}"' for name, value in hashes.items())
        raise InputError(f"{path} cannot be edited safely. Give these entries a `hash:` yourself. {listed}")
    write_text(path.resolve(), edited)
    return frozen


def _with_hashes(text: str, hashes: dict[str, str]) -> str:
    root = compose_yaml(text, "The suite")
    assert root is not None
    entries = (pair for key, node in root.value if key.value == "entries" for pair in node.value)
    edits = [_edit(text, node, hashes[key.value]) for key, node in entries if key.value in hashes]
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _edit(text: str, entry: yaml.MappingNode, value: str) -> tuple[int, int, str]:
    """Give a span of the text, and what takes its place. Unquoted, some hashes would read as numbers."""
    quoted, keys = json.dumps(value), [key for key, _ in entry.value]
    for key, node in entry.value:
        if key.value == "hash":
            return node.start_mark.index, node.end_mark.index, quoted if node.value else f" {quoted}"
    is_json = keys[0].style == '"'
    line = ('"hash": ' if is_json else "hash: ") + quoted
    key, last = entry.value[-1]
    is_own_scalar = isinstance(last, yaml.ScalarNode) and last.start_mark.index > key.end_mark.index
    gap = ", " if entry.flow_style else ("\r\n" if "\r\n" in text else "\n") + " " * key.start_mark.column
    if not is_own_scalar:
        return key.start_mark.index, key.start_mark.index, line + gap
    end = last.end_mark.index
    if not entry.flow_style:
        end += len(text[end:].partition("\n")[0].removesuffix("\r"))
    return end, end, gap + line
