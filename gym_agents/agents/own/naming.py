"""From a user's function, class or object, or its name, to an agent and the settings that a run records."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

from gym_agents.agents.options import refuse_secrets
from gym_agents.agents.own.agent import OwnAgent
from gym_agents.agents.own.shape import GIVEN, Shape
from gym_agents.agents.own.source import describe_object, load_source, plain_value
from gym_agents.agents.protocol import Agent
from gym_agents.core.errors import InputError, require_seconds

DEFAULT_TIMEOUT_SECONDS = 600.0


def own_options(player: object) -> list[str]:
    """Name the options that a user's agent takes: its own parameters, and `timeout`."""
    target, settings = _found(player)
    return [] if _follows_protocol(target) else [*Shape.of(settings["name"], target).options, "timeout"]


def own_agent(player: object, options: Mapping[str, Any]) -> tuple[Agent, dict[str, Any]]:
    """Give the agent and its settings. No class is instantiated before its episode begins."""
    target, settings = _found(player)
    name = settings["name"]
    if isinstance(declared := getattr(target, "settings", None), Mapping):
        refuse_secrets(declared)
        settings |= declared
    if _follows_protocol(target):
        return target, settings
    shape = Shape.of(name, target)
    for option, parameter in shape.options.items():
        if parameter.default is parameter.empty and option not in options:
            raise InputError(
                f"{name} needs a value for {option!r}. Give it with -a {option}=..., or take one of the "
                f"parameters that are filled in: {', '.join(GIVEN)}."
            )
    timeout = options.get("timeout", DEFAULT_TIMEOUT_SECONDS)
    require_seconds("timeout", timeout)
    if options:
        settings["options"] = json.loads(json.dumps(options, default=plain_value))
    return OwnAgent(shape, options, timeout), settings


def _found(player: object) -> tuple[Any, dict[str, Any]]:
    if isinstance(player, str):
        target, source = load_source(player)
        return target, {"name": player, "source": source}
    if _follows_protocol(player):
        return player, {"name": type(player).__qualname__}
    return player, describe_object(player)


def _follows_protocol(target: Any) -> bool:
    """Whether it is an `Agent`: an object with `async act(view)` and `async close()`."""
    methods = [getattr(target, name, None) for name in ("act", "close")]
    if isinstance(target, type) or not all(map(inspect.iscoroutinefunction, methods)):
        return False
    return list(inspect.signature(target.act).parameters) == ["view"]
