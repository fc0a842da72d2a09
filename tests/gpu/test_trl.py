"""TRL on a GPU, with the tiny model."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

torch = pytest.importorskip("torch")
pytest.importorskip("trl")

from gym_agents import evaluate, train  # noqa: E402
from tests.support.models import save_tiny_model  # noqa: E402
from tests.support.trl_runs import metrics, recipe, warm_start  # noqa: E402

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """vLLM's kernels need heads of at least 32 numbers."""
    folder = tmp_path_factory.mktemp("trl")
    model = save_tiny_model(folder / "model", hidden_size=64, head_dim=64)
    return warm_start(str(model), folder / "start")


def assert_learnt(start, checkpoint, folder):
    before, after = (
        evaluate("Echo-v0", f"hf:{path}", folder / name, tasks=200, temperature=1, max_tokens=3)
        for name, path in (("before", start), ("after", checkpoint))
    )
    assert after.interval[0] > before.interval[1]


@pytest.mark.parametrize("lora", [None, {"rank": 4}], ids=["full", "lora"])
def test_trl_finds_the_local_gradient(start, tmp_path, lora):
    stage = {"steps": 1, "method": "gigpo", "loss": {"kl": {}}}
    for trainer in ("local", "trl"):
        train(recipe(start, stage, trainer=trainer, device="cuda", lora=lora), tmp_path / trainer)
    [ours], [theirs] = metrics(tmp_path / "local"), metrics(tmp_path / "trl")
    assert theirs["trained_tokens"] == ours["trained_tokens"] > 0
    assert theirs["grad_norm"] == pytest.approx(ours["grad_norm"], rel=0.02)


@pytest.mark.parametrize("lora", [None, {"rank": 16}], ids=["full", "lora"])
def test_a_tiny_model_learns_in_bf16(start, tmp_path, lora):
    settings = recipe(start, {"steps": 30}, device="cuda", bf16=True, gradient_checkpointing=True, lora=lora)
    assert_learnt(start, train(settings, tmp_path / "run").checkpoint, tmp_path)


@pytest.mark.skipif(not find_spec("vllm"), reason="needs vllm: see trainers/gpu/trl.txt")
def test_a_tiny_model_learns_from_what_vllm_samples(start, tmp_path):
    """In a process of its own, since vLLM keeps its memory and its process group."""
    options = {"use_vllm": True, "vllm_max_model_length": 256, "vllm_gpu_memory_utilization": 0.2}
    settings = recipe(start, {"steps": 30, "loss": {"tis": {}}}, device="cuda", trainer_options=options)
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(settings))
    command = [
        sys.executable,
        "-m",
        "gym_agents",
        "train",
        tmp_path / "recipe.yaml",
        "--out",
        tmp_path / "run",
    ]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    rates = [row["success_rate"] for row in metrics(tmp_path / "run")]
    assert sum(rates[-5:]) / 5 > sum(rates[:5]) / 5 + 0.2, "vLLM samples with the new weights"
    assert_learnt(start, tmp_path / "run/checkpoints/grpo", tmp_path)
