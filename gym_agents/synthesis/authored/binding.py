"""Shows a Python tool that pastes an agent's text into its SQL, where it should have bound it."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

import sqlalchemy as sql

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InputError, InvalidAction
from gym_agents.synthesis.gate.random_calls import BLANK_TASK
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.python_tool import ToolBug
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

# Pasted between quotes of either kind, or between none, it leaves a statement that cannot be parsed.
_QUOTES = "O'Neill \"Jr"
_MOST_CALLS_PER_TOOL = 3
_PLAIN_VALUES = {"string": "x", "integer": 1, "number": 1, "boolean": True}


def require_bound_text(world: World) -> None:
    """Put quotes into each text parameter in turn. It may raise `InputError` or `ToolBug`."""
    for name in world.spec.python_tools:
        properties = world.tools[name].schema["parameters"]["properties"]
        plain = {each: _plain_value(schema, world) for each, schema in properties.items()}
        for task, arguments in [(BLANK_TASK, plain), *list(_known_calls(world, name))[:_MOST_CALLS_PER_TOOL]]:
            for parameter, schema in properties.items():
                if schema.get("items", schema)["type"] == "string":
                    quoted = [_QUOTES] if "items" in schema else _QUOTES
                    _try(world, task, ToolCall(name, arguments | {parameter: quoted}), parameter)


def _known_calls(world: World, name: str) -> Iterator[tuple[WorldTask, dict[str, Any]]]:
    """The other arguments of a solution's call get past the tool's checks, to its later statements."""
    for task in world.tasks:
        yield from ((task, dict(call.arguments)) for call in task.solution if call.name == name)


def _plain_value(schema: Mapping[str, Any], world: World) -> Any:
    if "items" in schema:
        return [_plain_value(schema["items"], world)]
    if "enum" in schema:
        return schema["enum"][0]
    return world.spec.today.isoformat() if schema.get("format") == "date" else _PLAIN_VALUES[schema["type"]]


def _try(world: World, task: WorldTask, call: ToolCall, parameter: str) -> None:
    try:
        with closing(Attempt(world, task)) as attempt, suppress(InvalidAction):
            attempt.call(call)
    except ToolBug as bug:
        cause = bug.__cause__
        if isinstance(cause, sql.exc.StatementError) and _QUOTES in (cause.statement or ""):
            raise InputError(
                f"The tool {call.name} pastes {parameter} into its SQL, where an agent could make it run "
                f'anything. Bind it: db.execute(sql.text("... = :{parameter}"), {{"{parameter}": ...}}).'
            ) from None
        raise
