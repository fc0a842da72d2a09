"""Merges a LoRA checkpoint into a plain model folder, which any server can load."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.models.files import base_of_adapter, explained, listed_ids, quiet_progress_bars
from gym_agents.models.hf.loading import load_network
from gym_agents.models.template import ChatTemplate

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
_KEPT = ("prompt.json",)


def merge_checkpoint(
    checkpoint: str | os.PathLike[str], out: str | os.PathLike[str], *, dtype: str = "float32"
) -> Path:
    """Write the merged weights, the tokenizer and the prompt to a new folder, whole or not at all."""
    source, folder = Path(checkpoint).expanduser(), Path(out).expanduser().resolve()
    if dtype not in _DTYPES:
        raise InputError(unknown_name("dtype", dtype, _DTYPES))
    if not source.is_dir():
        raise InputError(f"There is no checkpoint folder {source}.")
    with explained(str(source)):
        if base_of_adapter(str(source)) is None:
            raise InputError(f"{source} holds no adapter to merge. It is a plain model: serve it as it is.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{out} is already there. Choose a new or empty output folder.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f".{folder.name}.partial-", dir=folder.parent)
    except OSError as error:
        raise InputError(f"{out} cannot be used as the output folder: {error.strerror}.") from None
    with scratch:
        partial = Path(scratch.name, "model")
        _write_merged(source, partial, _DTYPES[dtype])
        partial.rename(folder)
    return folder


def _write_merged(source: Path, folder: Path, dtype: torch.dtype) -> None:
    # The sum is taken in float32 whatever is saved, so that it is rounded only once.
    adapted, tokenizer = load_network(str(source), torch.device("cpu"), torch.float32)
    _untie_if_adapted(adapted.get_base_model())
    with explained(str(source)):
        network = adapted.merge_and_unload(safe_merge=True).to(dtype)
    stop_ids = listed_ids(network.generation_config.eos_token_id)
    template = ChatTemplate(tokenizer, stop_ids)
    # A server must stop where training did, and a base model's settings may not name the end of a turn.
    network.generation_config.eos_token_id = [*stop_ids, *sorted(template.stop_ids - set(stop_ids))]
    with quiet_progress_bars():
        network.save_pretrained(folder)
    template.tokenizer.save_pretrained(folder)
    for name in _KEPT:
        if (source / name).is_file():
            shutil.copyfile(source / name, folder / name)


def _untie_if_adapted(network: Any) -> None:
    """An adapter on the embeddings or the output layer would, once merged, change the other one too."""
    ends = network.get_input_embeddings(), network.get_output_embeddings()
    embeddings, output = (getattr(end, "base_layer", end) for end in ends)
    if (embeddings, output) != ends and output.weight is embeddings.weight:
        output.weight = torch.nn.Parameter(output.weight.detach().clone())
        network.config.tie_word_embeddings = network.config.get_text_config().tie_word_embeddings = False
