"""From a name such as `oracle` or `hf:MODEL` to an agent, and to the settings that a run records for it."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.protocol import Agent
from gym_agents.agents.scripted import NoopAgent, OracleAgent, RandomAgent
from gym_agents.core.errors import InputError, require_extra, unknown_name
from gym_agents.core.hashing import digest_files
from gym_agents.models.protocol import Sampling

_SCRIPTED: dict[str, Callable[[], Agent]] = {"oracle": OracleAgent, "random": RandomAgent, "noop": NoopAgent}
_MODEL_KINDS = ("hf", "openai")


@dataclass(frozen=True, slots=True)
class NamedAgent:
    """An agent that is not built until it is needed, since a finished run needs none."""

    settings: dict[str, Any]
    build: Callable[[], Agent]


def name_agent(
    name: str, sampling: Sampling, *, base_url: str | None, attempts: int, device: str
) -> NamedAgent:
    """Check a name and its settings without loading a model."""
    kind, _, model = name.partition(":")
    if name not in _SCRIPTED and kind not in _MODEL_KINDS:
        raise InputError(
            unknown_name("agent", name, [*_SCRIPTED, *(f"{each}:MODEL" for each in _MODEL_KINDS)])
        )
    if base_url and kind != "openai":
        raise InputError(f"A base URL is for openai: agents, not for {name!r}.")
    if name in _SCRIPTED:
        return NamedAgent({"name": name}, _SCRIPTED[name])
    if not model:
        raise InputError(f"Name the model too: {kind}:MODEL")
    if kind == "openai":
        from gym_agents.models.openai import OpenAIModel

        served = OpenAIModel(model, base_url)
        settings = {"name": name, "base_url": served.base_url, **asdict(sampling)}
        return NamedAgent(settings, lambda: ChatAgent(served, sampling))
    require_extra("train", "torch", "transformers", "peft")
    from gym_agents.models.hf.loading import verify_model
    from gym_agents.models.hf.model import HFModel

    model = os.path.expanduser(model)  # noqa: PTH111 (a hub name must stay as it is)
    verify_model(model)
    if sampling.temperature is None:
        # Greedy attempts at one task would all be the same.
        sampling = replace(sampling, temperature=0.0 if attempts == 1 else 1.0)
    weights = sorted(Path(model).glob("*.safetensors")) if Path(model).is_dir() else []
    settings = {"name": name, "weights": digest_files(weights) if weights else None, **asdict(sampling)}
    return NamedAgent(settings, lambda: ChatAgent(HFModel.load(model, device), sampling))
