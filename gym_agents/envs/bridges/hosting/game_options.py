"""Refuses misspelt game options, which both packages may swallow."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.options import parameters_of
from gym_agents.envs.bridges.hosting.protocol import Setup


def require_known(setup: Setup, registry: Mapping[str, Any]) -> None:
    """Check the game's name against a package's registry, and its options against its constructor."""
    if setup.game not in registry:
        raise InputError(unknown_name("game", setup.game, registry))
    parameters, _ = parameters_of(pkgutil.resolve_name(registry[setup.game].entry_point))
    for name in setup.options:
        if name not in parameters:
            raise InputError(unknown_name(f"{setup.game} option", name, parameters))
