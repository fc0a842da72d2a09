"""Makes the single-agent environment whose worlds a dialogue is played in."""

from collections.abc import Mapping
from typing import Any

from gym_agents.core.errors import InputError, require_choice
from gym_agents.core.options import parameters_of
from gym_agents.core.registry import factory_of, make
from gym_agents.envs.toolworld.env import WorldEnv


def open_desk(game: type, env: str | None, options: Mapping[str, Any]) -> WorldEnv:
    """By default that is stored worlds if `world` is among the options, and otherwise generated ones."""
    env = env or ("ToolWorld-v0" if "world" in options else "SynthWorld-v0")
    factory = factory_of(env)
    if not (isinstance(factory, type) and issubclass(factory, WorldEnv)):
        raise InputError(f"env must be a tool world, such as ToolWorld-v0, and {env} is not one.")
    known = {*parameters_of(factory)[0], *parameters_of(game)[0], "seat", "opponent"}
    if options.keys() & {"seat", "opponent"}:
        raise InputError("seat= and opponent= need gym_agents.make, or the id ToolDialogue-Agent-v0.")
    for name in sorted(options):
        require_choice("option", name, known)
    desk: WorldEnv = make(env, **options)
    return desk
