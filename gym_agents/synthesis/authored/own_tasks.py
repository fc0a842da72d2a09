"""An author's own tasks: read from a file or declared in Python, and taken through the gate."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from gym_agents.core.errors import InputError, describe_error
from gym_agents.core.json_values import read_values
from gym_agents.core.schema import validate, value_of
from gym_agents.core.yaml_nodes import read_yaml
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Proposal, Rejection
from gym_agents.synthesis.written import WrittenTask, propose_written, with_outcome
from gym_agents.worlds.changes import Change
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.task_checks import check_rows
from gym_agents.worlds.tasks import WorldTask

OwnTask = Proposal | WrittenTask


def read_written_tasks(path: Path) -> list[tuple[str, WrittenTask]]:
    """Give each task of a YAML, JSON or JSONL file with its place."""
    tasks = [(place, validate(WrittenTask, data, place, node)) for place, data, node in _entries(path)]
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


def _entries(path: Path) -> Iterator[tuple[str, Any, yaml.Node | None]]:
    suffix = path.suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson"):
        for position, data in read_values(path, floats=True):
            if isinstance(data, dict) and data.keys() == {"tasks"}:
                yield from _listed(path, data["tasks"], None)
            else:
                yield f"{path}, {position}", data, None
    elif suffix in (".yaml", ".yml"):
        node = read_yaml(path)
        data = value_of(node, path)
        if node and isinstance(data, dict) and data.keys() == {"tasks"}:
            data, node = data["tasks"], node.value[-1][1]
        yield from _listed(path, data, node)
    else:
        raise InputError(f"{path}: a file of tasks must end in .yaml, .json or .jsonl.")


def _listed(path: Path, data: object, node: yaml.Node | None) -> Iterator[tuple[str, Any, yaml.Node | None]]:
    if not isinstance(data, dict | list | None):
        raise InputError(f"{path} must hold a list of tasks, each with a request and steps.")
    for number, entry in enumerate([data] if isinstance(data, dict) else data or (), 1):
        own = node.value[number - 1] if isinstance(node, yaml.SequenceNode) else node
        yield f"{path}, task {number}", entry, own
