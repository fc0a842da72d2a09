"""Loads LoRA adapters into a running vLLM server, and unloads them."""

from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.models.connection import Connection


def require_adapter(folder: Path) -> None:
    for file in ("adapter_config.json", "adapter_model.safetensors"):
        if not (folder / file).is_file():
            raise InputError(f"{folder} has no {file}. Only a LoRA adapter can be pushed to a vLLM server.")


async def load_adapter(server: Connection, folder: Path, name: str) -> None:
    """The server reads the folder itself."""
    # In place, so that trying again after a lost reply is no error.
    body = {"lora_name": name, "lora_path": str(folder), "load_inplace": True}
    # The server answers 500 to an adapter that it cannot take, however often it is asked.
    status, text = await server.send("load_lora_adapter", body, final={500})
    if status == 200:
        return
    cause = server.cause(status, text)
    if "No adapter found" in text:
        raise InputError(
            f"{server.base_url} cannot read {folder}. It must see that folder at the same path ({cause})."
        )
    if status in (404, 405):
        raise InputError(
            f"{server.base_url} does not load adapters while it runs. "
            "Start vLLM with --enable-lora, and with VLLM_ALLOW_RUNTIME_LORA_UPDATING=1 in its environment."
        )
    if status in (400, 500):
        raise InputError(
            f"{server.base_url} could not load {folder}. It needs the same base model, --enable-lora, "
            f"and a --max-lora-rank of at least the adapter's rank ({cause})."
        )
    raise server.refusal(status, text, name)


async def unload_adapter(server: Connection, name: str) -> None:
    """An adapter that is already gone, as after a restart, is no error."""
    await server.send("unload_lora_adapter", {"lora_name": name}, final={500})
