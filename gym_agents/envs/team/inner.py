"""Makes the single-agent environment that a workflow wraps."""

from collections.abc import Mapping
from typing import Any

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.match import Match
from gym_agents.core.options import parameters_of
from gym_agents.core.registry import factory_of, make


def open_inner(
    workflow: type, env: str, given: Mapping[str, Any], explicit: object, common: Mapping[str, Any]
) -> Match:
    """`given` are the options that the workflow did not know, and `explicit` is its `env_options`.

    The `common` ones are passed only if the environment takes them, since an outside one may not.
    """
    if not isinstance(env, str):
        raise InputError(f"env must be an id or file.py:Class, not {env!r}.")
    if not isinstance(explicit, Mapping) or not all(isinstance(name, str) for name in explicit):
        raise InputError(f"env_options must map names to values, as in {{top_k: 5}}, not {explicit!r}.")
    for name in explicit:
        if name in ("split", "max_turns"):
            raise InputError(f"Give {name} to the workflow itself, and not in env_options.")
        if name in given:
            raise InputError(f"The option {name!r} is given twice: on its own and in env_options.")
    parameters, takes_any = parameters_of(factory_of(env))
    for name in given:
        if name not in parameters and not takes_any:
            raise InputError(unknown_name("option", name, {*parameters, *parameters_of(workflow)[0]}))
    taken = {name: value for name, value in common.items() if takes_any or name in parameters}
    inner = Match.of(make(env, **taken, **given, **explicit))
    if inner.is_game:
        inner.close()
        raise InputError(
            f"env must be a single-agent environment, and {env} is a game. "
            "To play one of its seats, name it: env_options={seat: ...}."
        )
    return inner
