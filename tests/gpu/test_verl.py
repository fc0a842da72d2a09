"""verl's whole training step, with vLLM and FSDP. Install verl as docs/verl.md says, in `.peers/verl-gpu`."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.commands import ROOT
from tests.support.models import REAL_MODEL
from tests.support.ray_cluster import enclosure

pytestmark = pytest.mark.gpu

PROGRAM = Path(os.environ.get("GYM_AGENTS_VERL", ROOT / ".peers" / "verl-gpu"), "bin", "gym-agents")
GAMES = "tests/trainers/verl/games.py"
CASES = {
    "grpo_float32_lora": ({}, {"method": "grpo"}),
    "gigpo": (
        {"lora": None, "bf16": True, "prompt": {"history": 1}},
        {"method": "gigpo", "loss": {"kl": {}}},
    ),
    "ppo": ({"lora": None, "bf16": True}, {"method": "ppo"}),
    "roles": ({"env": f"{GAMES}:Duet", "seats": {"drum": "oracle"}, "bf16": True}, {"method": "dr_mas"}),
}


@pytest.mark.parametrize("name", CASES)
def test_verl_takes_steps_on_a_gpu(name, tmp_path):
    if not (shutil.which("nvidia-smi") and PROGRAM.exists()):
        pytest.skip(f"needs an NVIDIA GPU, and trainers/gpu/verl.txt installed in {PROGRAM.parents[1]}")
    from huggingface_hub import snapshot_download

    # The enclosure has no network.
    model = snapshot_download(REAL_MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    settings, stage = CASES[name]
    recipe = {"trainer": "verl", "env": f"{GAMES}:Parity", "model": model, "max_tokens": 8} | settings
    recipe["evaluation"] = {"every": 2, "tasks": 4}
    recipe["stages"] = {"learn": {"steps": 2, "tasks": 4, "learning_rate": 1e-5} | stage}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    with enclosure() as inside:
        done = inside.run(
            [PROGRAM, "train", tmp_path / "recipe.yaml", "--out", tmp_path / "run"], timeout=1800
        )
    assert done.returncode == 0, done.stderr[-4000:]
    rows = [json.loads(line) for line in (tmp_path / "run" / "metrics.jsonl").read_text().splitlines()]
    assert [(row["errors"], row["staleness"], row["skipped_updates"]) for row in rows] == [(0, 0, 0)] * 2
    assert all(row["grad_norm"] > 0 for row in rows) and "held_out" in rows[-1]
    assert any((tmp_path / "run" / "checkpoints" / "learn").glob("*.safetensors"))
