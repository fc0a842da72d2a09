"""Agents that need no model. They mark the top and the bottom of every scale."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gym_agents.agents.protocol import Reply, View
from gym_agents.core.actions import ToolCall

_NUMBER = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,6})?")
_PHRASE = re.compile(r'"([^"]{1,60})"|([A-Z][a-z]+(?: [A-Z][a-z]+)+|\w+(?:-\w+)*)')


class _Scripted:
    async def close(self) -> None:
        """There is nothing to release."""


class OracleAgent(_Scripted):
    """Plays the environment's oracle."""

    async def act(self, view: View) -> Reply:
        return Reply(await view.oracle())


class NoopAgent(_Scripted):
    """Does nothing, or gives up at once where the rules have a way to."""

    async def act(self, view: View) -> Reply:
        return Reply(await view.noop())


class ScriptAgent(_Scripted):
    """Plays a game's own script for the seat: the one that the task casts, or else the seed's choice."""

    async def act(self, view: View) -> Reply:
        return Reply(await view.script())


class RandomAgent(_Scripted):
    """Takes a listed choice, or calls a tool with values that it has seen, or repeats a word."""

    async def act(self, view: View) -> Reply:
        seen = "\n".join([*(turn.observation for turn in view.history), view.observation])
        return Reply(random_action(random.Random(view.seed), seen, view.info.get("choices"), view.tools))


def random_action(
    rng: random.Random, seen: str, choices: Sequence[str] | None, tools: Sequence[Mapping[str, Any]]
) -> str:
    if choices:
        return rng.choice(choices)
    if not tools:
        return str(_random_value(rng, seen, {}))
    tool = rng.choice(tools)
    return str(
        ToolCall(tool["name"], _random_value(rng, seen, {"type": "object", **tool.get("parameters", {})}))
    )


def _random_value(rng: random.Random, seen: str, schema: Mapping[str, Any]) -> Any:
    if schema.get("enum"):
        return rng.choice(schema["enum"])
    match schema.get("type"):
        case "object":
            return {
                name: _random_value(rng, seen, details)
                for name, details in schema.get("properties", {}).items()
                if name in schema.get("required", ()) or rng.random() < 0.5
            }
        case "array":
            return [_random_value(rng, seen, schema.get("items", {})) for _ in range(rng.randint(1, 2))]
        case "boolean":
            return rng.random() < 0.5
        case "integer" | "number":
            number = float(rng.choice(_NUMBER.findall(seen) or [rng.randrange(10)]))
            return int(number) if schema["type"] == "integer" else number
    return rng.choice([quoted or word for quoted, word in _PHRASE.findall(seen)] or ["?"])
