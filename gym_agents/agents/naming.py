"""From a name such as `oracle` or `hf:MODEL` to an agent, and to the settings that a run records for it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.prompt import Prompt, prompt_of
from gym_agents.agents.protocol import Agent
from gym_agents.agents.scripted import NoopAgent, OracleAgent, RandomAgent, ScriptAgent
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.models.naming import MODEL_FORMS, MODEL_KINDS, is_served, name_model, require_served
from gym_agents.models.protocol import Sampling

_SCRIPTED: dict[str, Callable[[], Agent]] = {"oracle": OracleAgent, "random": RandomAgent, "noop": NoopAgent}
_CONSTRAINED = "constrained:"


@dataclass(frozen=True, slots=True)
class NamedAgent:
    """An agent that is not built until it is needed, since a finished run needs none."""

    settings: dict[str, Any]
    build: Callable[[], Agent]


def name_agent(
    name: str, sampling: Sampling, *, base_url: str | None, attempts: int, device: str
) -> NamedAgent:
    """Check a name and its settings without loading a model."""
    if name in _SCRIPTED or script_of(name) is not None:
        require_served(name, base_url)
        return NamedAgent({"name": name}, _SCRIPTED.get(name, ScriptAgent))
    plain = name.removeprefix(_CONSTRAINED)
    constrained = plain != name
    kind, _, source = plain.partition(":")
    if constrained and kind != "vllm":
        raise InputError(f"{plain!r} cannot be held to the choices. Only constrained:vllm:MODEL can.")
    if kind not in MODEL_KINDS:
        raise InputError(unknown_name("agent", name, [*_SCRIPTED, "script", "script:NAME", *MODEL_FORMS]))
    model = name_model(plain, base_url=base_url, device=device)
    if kind != "openai" and sampling.temperature is None:
        # Greedy attempts at one task would all be the same.
        sampling = replace(sampling, temperature=0.0 if attempts == 1 else 1.0)
    prompt = prompt_of(source) if kind != "openai" else Prompt()
    worded = {"prompt": prompt.model_dump(exclude_defaults=True)} if prompt != Prompt() else {}

    def build() -> Agent:
        loaded = model.load()
        # Only a server knows which checkpoint is behind an alias.
        found = getattr(loaded, "source", source)
        own = prompt if found == source else prompt_of(found)
        return ChatAgent(loaded, sampling, own, constrained=constrained)

    return NamedAgent(model.settings | {"name": name} | asdict(sampling) | worded, build)


def takes_base_url(name: object) -> bool:
    return isinstance(name, str) and is_served(name.removeprefix(_CONSTRAINED))


def script_of(name: object) -> str | None:
    """Give the NAME of `script:NAME`, empty text for `script`, and `None` for any other agent."""
    kind, _, script = name.partition(":") if isinstance(name, str) else ("", "", "")
    return script if kind == "script" else None
