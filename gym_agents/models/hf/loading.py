"""Loads a model and its tokenizer from the hub, a folder or a LoRA checkpoint."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from safetensors import SafetensorError

from gym_agents.core.errors import InputError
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
    with _explained(name):
        base = _base_of_adapter(name)
        network: Any = transformers.AutoModelForCausalLM.from_pretrained(base or name, dtype=dtype)
        tokenizer = _load_tokenizer(name, base)
        if Path(base or name).is_dir():
            # An adapter records this name as its base, and must load from any working folder.
            network.name_or_path = network.config.name_or_path = str(Path(base or name).resolve())
        if base:
            from peft import PeftModel

            network = PeftModel.from_pretrained(network, name, is_trainable=trainable)
    return network.to(device).eval(), tokenizer


def verify_model(name: str) -> None:
    """Make sure that a model exists, without fetching its weights."""
    with _explained(name):
        base = _base_of_adapter(name)
        transformers.AutoConfig.from_pretrained(base or name)
        _load_tokenizer(name, base)


def _load_tokenizer(name: str, base: str | None) -> Any:
    source = base if base and not (Path(name) / "tokenizer_config.json").exists() else name
    try:
        return transformers.AutoTokenizer.from_pretrained(source)
    except ValueError as error:
        raise InputError(f"{source} has no tokenizer that transformers can load.") from error


def _base_of_adapter(name: str) -> str | None:
    path = Path(name)
    if not path.is_dir() and not _could_be_on_hub(name):
        raise InputError(f"There is no model folder {name}.")
    if path.is_dir() and not any((path / file).exists() for file in ("config.json", "adapter_config.json")):
        advice = f" Its checkpoints are in {path / 'checkpoints'}." if (path / "checkpoints").is_dir() else ""
        raise InputError(f"{name} holds no model: it has no config.json or adapter_config.json.{advice}")
    if not (path / "adapter_config.json").exists():
        return None
    base = str(json.loads((path / "adapter_config.json").read_text())["base_model_name_or_path"])
    if not Path(base).is_dir() and not _could_be_on_hub(base):
        raise InputError(f"{name} is an adapter for {base}, which is gone. Correct its adapter_config.json.")
    return base


def _could_be_on_hub(name: str) -> bool:
    return name.count("/") <= 1 and not name.startswith((".", "/", "~"))


@contextmanager
def quiet_progress_bars() -> Iterator[None]:
    """Keep the library's bars for reading and writing weights out of ours."""
    had_bars = transformers.utils.logging.is_progress_bar_enabled()
    transformers.utils.logging.disable_progress_bar()
    try:
        yield
    finally:
        if had_bars:
            transformers.utils.logging.enable_progress_bar()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn a failure to load into one message."""
    try:
        with quiet_progress_bars():
            yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        if isinstance(error.__cause__ or error, RepositoryNotFoundError | HFValidationError):
            raise InputError(
                f"There is no model {name!r}, as a folder or on the Hugging Face Hub."
            ) from error
        cause = str(error).strip().partition("\n")[0]
        advice = "" if Path(name).is_dir() else " Check its name."
        raise InputError(f"The model {name!r} could not be loaded.{advice} Cause: {cause}") from error
