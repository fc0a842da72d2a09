"""An author's own tasks: read from a file or declared in Python, and taken through the gate."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, describe_error
from gym_agents.core.files import read_text
from gym_agents.core.schema import parse_yaml, validate
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.synthesis.written import WrittenTask, propose_written, with_outcome
from gym_agents.worlds.changes import Change
from gym_agents.worlds.folder import json_lines
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.task_checks import check_rows
from gym_agents.worlds.tasks import WorldTask

OwnTask = Proposal | WrittenTask


def read_written_tasks(path: Path) -> list[tuple[str, WrittenTask]]:
    """Give each task of a YAML, JSON or JSONL file with its place."""
    tasks = [(place, validate(WrittenTask, data, place)) for place, data in _entries(path)]
    if not tasks:
        raise InputError(f"{path} holds no tasks.")
    return tasks


def prove_own(gate: Gate, own: OwnTask, task_id: str) -> WorldTask:
    """Give the proved task, or raise `Rejection`."""
    world = gate.world
    changes, canary = (own.changes, own.canary) if isinstance(own, Proposal) else ((), None)
    try:
        check_rows(world, own.setup, changes, canary)
        _require_cents(world.spec, [*own.setup, *changes])
    except ValueError as error:
        raise Rejection("the task does not fit the world", str(error)) from None
    try:
        if isinstance(own, WrittenTask):
            return gate.prove(propose_written(world, own), task_id)
        is_stated = own.changes or own.answer or own.refusal
        return gate.prove(own if is_stated else with_outcome(world, own), task_id)
    except (TypeError, ValueError, AttributeError) as error:
        # Nothing holds a hand-written plan to its annotations, so a wrong part shows only when it is played.
        raise Rejection(
            "the plan is not well formed", " ".join(describe_error(error).split())[:300]
        ) from None


def _require_cents(spec: WorldSpec, changes: Sequence[Change]) -> None:
    """Whoever writes 8.00 means eight units, and would get eight cents."""
    for change in changes:
        for name, value in change.values.items():
            if isinstance(value, float) and spec.table(change.table).column(name).type == "money":
                raise ValueError(f"write {change.table}.{name} in cents with no point, not as {value!r}.")


def _entries(path: Path) -> Iterator[tuple[str, Any]]:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        yield from json_lines(path)
        return
    if suffix not in (".yaml", ".yml", ".json"):
        raise InputError(f"{path}: a file of tasks must end in .yaml, .json or .jsonl.")
    text = read_text(path)
    data = _parse_json(text, path) if suffix == ".json" else parse_yaml(text, path)
    if isinstance(data, dict):
        data = data["tasks"] if data.keys() == {"tasks"} else [data]
    if not isinstance(data, list | None):
        raise InputError(f"{path} must hold a list of tasks, each with a request and steps.")
    for number, entry in enumerate(data or (), 1):
        yield f"{path}, task {number}", entry


def _parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: a value is too large or too deep.") from None
