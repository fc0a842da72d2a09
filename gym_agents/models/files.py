"""What a model's folder or hub entry holds besides weights. Nothing here needs torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from safetensors import SafetensorError

from gym_agents.core.errors import InputError
from gym_agents.models.template import ChatTemplate


def load_template(name: str) -> ChatTemplate:
    """Give the template, with the stop tokens, that the model would have if it were loaded."""
    with explained(name):
        base = base_of_adapter(name)
        tokenizer = load_tokenizer(name, base)
        try:
            stop_ids = transformers.GenerationConfig.from_pretrained(base or name).eos_token_id
        except OSError:
            config = transformers.PreTrainedConfig.get_config_dict(base or name)[0]
            stop_ids = config.get("eos_token_id")
    return ChatTemplate(tokenizer, listed_ids(stop_ids))


def listed_ids(ids: int | list[int] | None) -> list[int]:
    return [ids] if isinstance(ids, int) else list(ids or [])


def load_tokenizer(name: str, base: str | None) -> Any:
    source = base if base and not (Path(name) / "tokenizer_config.json").exists() else name
    try:
        return transformers.AutoTokenizer.from_pretrained(source)
    except ValueError as error:
        raise InputError(f"{source} has no tokenizer that transformers can load.") from error


def base_of_adapter(name: str) -> str | None:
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
def explained(name: str) -> Iterator[None]:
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
