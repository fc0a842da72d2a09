"""`merge`. Its work is done in `hf.export`, which cannot be imported without torch."""

import os
from pathlib import Path

from gym_agents.core.errors import require_extra


def merge_checkpoint(
    checkpoint: str | os.PathLike[str], out: str | os.PathLike[str], *, dtype: str = "float32"
) -> Path:
    """Merge a LoRA checkpoint into its base model, and write a plain model folder that any server loads."""
    require_extra("train", "torch", "transformers", "peft")
    from gym_agents.models.hf import export

    return export.merge_checkpoint(checkpoint, out, dtype=dtype)
