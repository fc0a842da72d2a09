"""Checkpoints: a folder that transformers or peft loads, plus what resuming needs. Nothing is pickled."""

import os
import shutil
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_versioned, write_json
from gym_agents.models.hf.loading import quiet_progress_bars
from gym_agents.models.hf.model import HFModel

CHECKPOINT_FORMAT = 1
_MANIFEST = "trainer.json"
_STATE = "trainer_state.safetensors"


def latest_checkpoint(folder: Path) -> tuple[int, Path | None]:
    """Give the last saved step and its checkpoint, or 0 and none."""
    saved = [path.parent for path in folder.glob(f"[!.]*/{_MANIFEST}")]
    return max(
        ((read_versioned(path / _MANIFEST, CHECKPOINT_FORMAT)["step"], path) for path in saved),
        default=(0, None),
    )


def save_checkpoint(
    folder: Path, name: str, policy: HFModel, optimiser: torch.optim.Optimizer | None
) -> None:
    """Save under `name`, whole or not at all, then delete the `step-` checkpoints that it replaces."""
    partial = folder / ".partial"
    shutil.rmtree(partial, ignore_errors=True)
    with quiet_progress_bars():
        # The adapter never holds embeddings, and peft would ask the hub about that at every save.
        extra = {"save_embedding_layers": False} if hasattr(policy.network, "peft_config") else {}
        policy.network.save_pretrained(partial, **extra)
    policy.template.tokenizer.save_pretrained(partial)
    (partial / "README.md").unlink(missing_ok=True)
    tensors = {"random/cpu": torch.get_rng_state()}
    if policy.network.device.type == "cuda":
        tensors["random/cuda"] = torch.cuda.get_rng_state(policy.network.device)
    for index, moments in (optimiser.state_dict()["state"] if optimiser else {}).items():
        tensors |= {f"optimiser/{index}/{key}": value.cpu() for key, value in moments.items()}
    save_file(tensors, partial / _STATE)
    write_json(partial / _MANIFEST, {"format": CHECKPOINT_FORMAT, "step": policy.version})
    for path in partial.glob("*.*"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    partial.rename(folder / name)
    for older in folder.glob("step-*"):
        if older.name != name:
            shutil.rmtree(older)


def restore_state(checkpoint: Path, policy: HFModel, optimiser: torch.optim.Optimizer) -> None:
    """Bring back the optimiser's moments and torch's random state."""
    try:
        tensors = load_file(checkpoint / _STATE)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{checkpoint / _STATE} is damaged: {error}") from None
    torch.set_rng_state(tensors.pop("random/cpu"))
    if (cuda_state := tensors.pop("random/cuda", None)) is not None and policy.network.device.type == "cuda":
        torch.cuda.set_rng_state(cuda_state, policy.network.device)
    state: dict[int, dict[str, torch.Tensor]] = {}
    for name, tensor in tensors.items():
        _, index, key = name.split("/")
        state.setdefault(int(index), {})[key] = tensor.clone()
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
