"""Checkpoints: a folder that transformers or peft loads, plus what resuming needs. Nothing is pickled."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from gym_agents.agents.prompt import Prompt, save_prompt
from gym_agents.core.errors import InputError
from gym_agents.core.files import read_versioned, write_json
from gym_agents.models.hf.loading import quiet_progress_bars
from gym_agents.models.hf.model import HFModel
from gym_agents.rollout.players import SHARED

CHECKPOINT_FORMAT = 1
_MANIFEST = "trainer.json"
_STATE = "trainer_state.safetensors"

Optimisers = Mapping[str, torch.optim.Optimizer]
"""By their owners: `policy.NAME` or `critic.NAME`."""


def policy_folder(checkpoint: Path, name: str) -> Path:
    return checkpoint if name == SHARED else checkpoint / "policies" / name


def latest_checkpoint(folder: Path) -> tuple[int, Path | None]:
    """Give the last saved step and its checkpoint, or 0 and none."""
    saved = [path.parent for path in folder.glob(f"[!.]*/{_MANIFEST}")]
    return max(
        ((read_versioned(path / _MANIFEST, CHECKPOINT_FORMAT)["step"], path) for path in saved),
        default=(0, None),
    )


def save_checkpoint(
    folder: Path, step: int, policies: Mapping[str, HFModel], prompt: Prompt, optimisers: Optimisers
) -> None:
    """Save whole or not at all, then delete the `step-` checkpoints that this one replaces."""
    with _whole(folder) as partial:
        _save_policies(partial, policies, prompt)
        tensors = {"random/cpu": torch.get_rng_state()}
        if (device := policies[SHARED].network.device).type == "cuda":
            tensors["random/cuda"] = torch.cuda.get_rng_state(device)
        for owner, optimiser in optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{owner}/{index}/{key}": value.cpu() for key, value in moments.items()}
            tensors |= {name: weight.detach().cpu() for name, weight in _critic_weights(owner, optimiser)}
        save_file(tensors, partial / _STATE)
        write_json(partial / _MANIFEST, {"format": CHECKPOINT_FORMAT, "step": step})
    for older in folder.parent.glob("step-*"):
        if older != folder:
            shutil.rmtree(older)


def save_snapshot(folder: Path, policies: Mapping[str, HFModel], prompt: Prompt) -> None:
    """Save the models alone."""
    shutil.rmtree(folder, ignore_errors=True)
    with _whole(folder) as partial:
        _save_policies(partial, policies, prompt)


def restore_state(checkpoint: Path, device: torch.device, optimisers: Optimisers) -> None:
    """Bring back the optimisers' moments, the critics' weights and torch's random state."""
    try:
        tensors = load_file(checkpoint / _STATE)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{checkpoint / _STATE} is damaged: {error}") from None
    torch.set_rng_state(tensors["random/cpu"])
    if "random/cuda" in tensors and device.type == "cuda":
        torch.cuda.set_rng_state(tensors["random/cuda"], device)
    for owner, optimiser in optimisers.items():
        for name, weight in _critic_weights(owner, optimiser):
            weight.data.copy_(tensors.pop(name))
        state: dict[int, dict[str, torch.Tensor]] = {}
        for name, tensor in tensors.items():
            if name.startswith(f"{owner}/"):
                index, key = name.removeprefix(f"{owner}/").split("/")
                state.setdefault(int(index), {})[key] = tensor.clone()
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _critic_weights(owner: str, optimiser: torch.optim.Optimizer) -> list[tuple[str, torch.Tensor]]:
    weights = optimiser.param_groups[0]["params"] if owner.startswith("critic.") else []
    return [(f"{owner}/{index}/weight", weight) for index, weight in enumerate(weights)]


def _save_policies(folder: Path, policies: Mapping[str, HFModel], prompt: Prompt) -> None:
    for name, policy in policies.items():
        own = policy_folder(folder, name)
        with quiet_progress_bars():
            # The adapter never holds embeddings, and peft would ask the hub about that at every save.
            extra = {"save_embedding_layers": False} if hasattr(policy.network, "peft_config") else {}
            policy.network.save_pretrained(own, **extra)
        policy.template.tokenizer.save_pretrained(own)
        (own / "README.md").unlink(missing_ok=True)
        save_prompt(own, prompt)


@contextmanager
def _whole(folder: Path) -> Iterator[Path]:
    partial = folder.parent / ".partial"
    shutil.rmtree(partial, ignore_errors=True)
    yield partial
    for path in filter(Path.is_file, partial.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    partial.rename(folder)
