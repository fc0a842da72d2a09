"""From a name such as `oracle` or `hf:MODEL` to an agent, and to the settings that a run records for it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.context.companions import Companions
from gym_agents.agents.options import LocalOptions, options_of_model, refuse_secrets
from gym_agents.agents.own.naming import own_agent, own_options
from gym_agents.agents.own.source import is_source
from gym_agents.agents.prompt import Prompt, prompt_of
from gym_agents.agents.protocol import Agent
from gym_agents.agents.scripted import NoopAgent, OracleAgent, RandomAgent, ScriptAgent
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.schema import validate
from gym_agents.models.naming import MODEL_FORMS, MODEL_KINDS, Hosting, is_served, name_model, require_served
from gym_agents.models.protocol import Sampling

_SCRIPTED: dict[str, Callable[[], Agent]] = {"oracle": OracleAgent, "random": RandomAgent, "noop": NoopAgent}
_CONSTRAINED = "constrained:"
_OPTIONS = "Agent options"


@dataclass(frozen=True, slots=True)
class NamedAgent:
    """An agent that is not built until it is needed, since a finished run needs none."""

    settings: dict[str, Any]
    build: Callable[[], Agent]


def name_agent(
    player: object,
    sampling: Sampling,
    *,
    base_url: str | None = None,
    attempts: int = 1,
    device: str = "auto",
    options: Mapping[str, Any] | None = None,
) -> NamedAgent:
    """Check a name, or a user's own object, and its settings, without loading a model."""
    options, taken, kind = dict(options or {}), options_of(player), _kind_of(player)
    refuse_secrets(options)
    for option in options.keys() - taken:
        raise InputError(unknown_name("agent option", option, taken))
    flags = {name: value for name, value in asdict(sampling).items() if value is not None and name in taken}
    if kind in MODEL_KINDS:
        return _name_model_agent(str(player), flags | options, base_url, attempts, device)
    require_served(str(player), base_url)
    if kind == "scripted":
        return NamedAgent({"name": player}, _SCRIPTED.get(str(player), ScriptAgent))
    agent, settings = own_agent(player, flags | options)
    return NamedAgent(settings, lambda: agent)


def options_of(player: object) -> list[str]:
    """Name the options that an agent takes."""
    kind = _kind_of(player)
    if kind in MODEL_KINDS:
        return options_of_model(kind)
    return [] if kind == "scripted" else own_options(player)


def _kind_of(player: object) -> str:
    """Give a kind of model, `scripted` or `own`."""
    if not isinstance(player, str):
        return "own"
    if player in _SCRIPTED or script_of(player) is not None:
        return "scripted"
    plain = player.removeprefix(_CONSTRAINED)
    kind = plain.partition(":")[0]
    if plain != player and kind != "vllm":
        raise InputError(f"{plain!r} cannot be held to the choices. Only constrained:vllm:MODEL can.")
    if kind in MODEL_KINDS:
        return kind
    if is_source(player):
        return "own"
    if os.path.isdir(player):  # noqa: PTH112 (Path raises for a name that is too long)
        raise InputError(f"{player} is a folder. If it holds a model or a checkpoint, name it hf:{player}")
    known = [*_SCRIPTED, "script", "script:NAME", *MODEL_FORMS, "FILE.py:NAME"]
    raise InputError(unknown_name("agent", player, known))


def _name_model_agent(
    name: str, options: Mapping[str, Any], base_url: str | None, attempts: int, device: str
) -> NamedAgent:
    plain = name.removeprefix(_CONSTRAINED)
    kind, _, source = plain.partition(":")
    hosted = {key: value for key, value in options.items() if key in Hosting.model_fields}
    local = validate(LocalOptions, {key: options[key] for key in options.keys() - hosted}, _OPTIONS)
    model = name_model(plain, base_url=base_url, device=device, hosting=validate(Hosting, hosted, _OPTIONS))
    sampling = Sampling(local.temperature, local.max_tokens, local.top_p)
    if kind != "openai" and sampling.temperature is None:
        # Greedy attempts at one task would all be the same.
        sampling = replace(sampling, temperature=0.0 if attempts == 1 else 1.0)
    prompt = prompt_of(source if kind != "openai" else None, local.prompt)
    worded = {"prompt": prompt.model_dump(exclude_defaults=True)} if prompt != Prompt() else {}

    def build() -> Agent:
        loaded = model.load()
        # Only a server knows which checkpoint is behind an alias.
        found = getattr(loaded, "source", source)
        own = prompt if found == source else prompt_of(found, local.prompt)
        return ChatAgent(loaded, sampling, own, constrained=plain != name, companions=Companions(device))

    return NamedAgent(model.settings | {"name": name} | asdict(sampling) | worded, build)


def is_own(player: object) -> bool:
    return _kind_of(player) == "own"


def takes_base_url(name: object) -> bool:
    return isinstance(name, str) and is_served(name.removeprefix(_CONSTRAINED))


def script_of(name: object) -> str | None:
    """Give the NAME of `script:NAME`, empty text for `script`, and `None` for any other agent."""
    kind, _, script = name.partition(":") if isinstance(name, str) else ("", "", "")
    return script if kind == "script" else None
