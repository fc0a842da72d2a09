"""From a name such as `hf:MODEL` to a model, and to the settings that a job records for it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pydantic

from gym_agents.core.errors import InputError, require_extra, unknown_name
from gym_agents.core.hashing import digest_files
from gym_agents.core.schema import Strict
from gym_agents.models.protocol import Model, Price

MODEL_KINDS = ("hf", "openai", "vllm")
MODEL_FORMS = tuple(f"{kind}:MODEL" for kind in MODEL_KINDS)


class Hosting(Strict):
    """How a served model is asked and paid for."""

    extra: dict[str, pydantic.JsonValue] = pydantic.Field(default_factory=dict)
    price: Price | None = None
    key_variable: Annotated[str, pydantic.Field(min_length=1)] | None = None
    timeout: Annotated[float, pydantic.Field(gt=0, strict=True)] = 600.0
    retries: Annotated[int, pydantic.Field(ge=0, strict=True)] = 4


@dataclass(frozen=True, slots=True)
class NamedModel:
    """A model that is not loaded until it is needed, since a finished job needs none."""

    settings: dict[str, Any]
    load: Callable[[], Model]


def load_model(
    name: str,
    *,
    base_url: str | None = None,
    device: str = "auto",
    template_options: Mapping[str, Any] | None = None,
) -> Model:
    """Load `hf:MODEL_OR_CHECKPOINT`, `vllm:MODEL` or `openai:MODEL`, as for a `ChatAgent`.

    `template_options` sets variables of the chat template, such as `enable_thinking`.
    """
    return name_model(name, base_url=base_url, device=device, template_options=template_options).load()


def name_model(
    name: str,
    *,
    base_url: str | None = None,
    device: str = "auto",
    hosting: Hosting | None = None,
    template_options: Mapping[str, Any] | None = None,
) -> NamedModel:
    """Check a name and its settings without loading any weights."""
    kind, _, model = name.partition(":")
    if kind not in MODEL_KINDS:
        raise InputError(unknown_name("model", name, MODEL_FORMS))
    require_served(name, base_url)
    if not model:
        raise InputError(f"Name the model too: {kind}:MODEL")
    hosting = hosting or Hosting()
    given = {key: getattr(hosting, key) for key in hosting.model_fields_set}
    recorded = {"name": name} | hosting.model_dump(include={"extra", "price"}, exclude_defaults=True)
    if kind == "openai":
        from gym_agents.models.openai import OpenAIModel

        if template_options:
            raise InputError(
                "template_options are for hf: and vllm:. An openai: server has its own template."
            )
        served = OpenAIModel(model, base_url, **given)
        return NamedModel(recorded | {"base_url": served.base_url}, lambda: served)
    if kind == "vllm":
        require_extra("vllm", "transformers")
        from gym_agents.models.connection import checked_url
        from gym_agents.models.vllm.model import VLLMModel

        url = checked_url(base_url)
        connect = partial(VLLMModel, model, url, template_options=template_options, **given)
        return NamedModel(recorded | {"base_url": url}, connect)
    require_extra("train", "torch", "transformers", "peft")
    from gym_agents.models.hf.loading import verify_model
    from gym_agents.models.hf.model import HFModel

    model = os.path.expanduser(model)  # noqa: PTH111 (a hub name must stay as it is)
    verify_model(model)
    weights = sorted(Path(model).glob("*.safetensors")) if Path(model).is_dir() else []
    settings = {"name": name, "weights": digest_files(weights) if weights else None}
    return NamedModel(settings, lambda: HFModel.load(model, device, template_options=template_options))


def is_served(name: object) -> bool:
    return isinstance(name, str) and name.partition(":")[0] in ("openai", "vllm")


def require_served(name: str, base_url: str | None) -> None:
    """Refuse a base URL that would be ignored."""
    if base_url and not is_served(name):
        raise InputError(f"A base URL is for openai: agents and vllm: agents, not for {name!r}.")
