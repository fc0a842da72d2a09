"""Loads a model and its tokenizer from the hub, a folder or a LoRA checkpoint."""

import gc
from pathlib import Path
from typing import Any

import torch
import transformers

from gym_agents.core.errors import InputError
from gym_agents.models.files import base_of_adapter, explained, load_tokenizer
from gym_agents.models.files import quiet_progress_bars as quiet_progress_bars
from gym_agents.models.hf.memory import return_free_memory


def choose_device(name: str = "auto") -> torch.device:
    """Resolve `auto`, `cpu`, `cuda` or `cuda:N`."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (index or "0").isdecimal()):
        raise InputError(f"The device must be auto, cpu, cuda or cuda:N, not {name!r}.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"The device {name} was asked for, but torch finds no such GPU here.")
    return torch.device(name)


def load_network(
    name: str, device: torch.device, dtype: torch.dtype, *, trainable: bool = False
) -> tuple[Any, Any]:
    """Give the model and tokenizer. A LoRA checkpoint comes as a `PeftModel` over its base."""
    # A model that was used before this one is held by reference cycles.
    gc.collect()
    return_free_memory()
    with explained(name):
        base = base_of_adapter(name)
        network: Any = transformers.AutoModelForCausalLM.from_pretrained(base or name, dtype=dtype)
        tokenizer = load_tokenizer(name, base)
        if Path(base or name).is_dir():
            # An adapter records this name as its base, and must load from any working folder.
            network.name_or_path = network.config.name_or_path = str(Path(base or name).resolve())
        if base:
            from peft import PeftModel

            network = PeftModel.from_pretrained(network, name, is_trainable=trainable)
    return network.to(device).eval(), tokenizer


def verify_model(name: str) -> None:
    """Make sure that a model exists, without fetching its weights."""
    with explained(name):
        base = base_of_adapter(name)
        transformers.AutoConfig.from_pretrained(base or name)
        load_tokenizer(name, base)
