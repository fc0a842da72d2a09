"""The local trainer on CUDA. These need no download."""

import math

import pytest
import torch

from gym_agents import train
from gym_agents.trainers.local import learner
from tests.support.commands import ROOT
from tests.support.learning import (
    DOORS,
    METHOD_RECIPES,
    gain,
    metrics,
    on_a_tiny_task,
    recipe,
    stage,
    weights,
)
from tests.trainers.test_update import gradient, policy_of, sampled_rows

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")]


@pytest.mark.parametrize("lora", [{}, None], ids=["lora", "full"])
@pytest.mark.parametrize(
    ("settings", "least"),
    [
        ({}, 0.9999),
        ({"prefix_tree": False}, 0.9999),
        ({"gradient_checkpointing": True}, 0.9999),
        ({"bf16": True}, 0.98),
    ],
)
def test_the_gradient_is_the_cpus(tiny_model, lora, settings, least):
    cpu, cuda = (
        policy_of(tiny_model, lora=lora, device="cpu"),
        policy_of(tiny_model, lora=lora, device="cuda", **settings),
    )
    cuda.network.load_state_dict(cpu.network.state_dict())
    rows = sampled_rows(cuda)
    assert torch.cosine_similarity(gradient(cuda, rows).cpu(), gradient(cpu, rows), dim=0) > least


@pytest.mark.parametrize("settings", [{}, {"bf16": True, "lora": {}}], ids=["float32", "bf16-lora"])
@pytest.mark.parametrize("path", METHOD_RECIPES, ids=lambda path: path.stem)
def test_each_method_takes_real_steps(starts, tmp_path, monkeypatch, path, settings):
    monkeypatch.chdir(ROOT)
    train(on_a_tiny_task(path, starts, device="cuda", **settings), tmp_path)
    for row in metrics(tmp_path):
        assert row["trained_tokens"] and row["grad_norm"] > 0 and math.isfinite(row["loss"])
        assert (row["logprob_gap"] or 0) < (0.3 if settings else 1e-3) or row.get("replayed_episodes")


@pytest.mark.parametrize(
    "stages", [stage("gigpo", steps=20, tasks=8, updates=2), stage("ppo", steps=20, tasks=64, updates=2)]
)
def test_it_learns_in_bf16(starts, tmp_path, stages):
    trained = train(
        recipe(starts[DOORS], DOORS, stages, device="cuda", bf16=True), tmp_path / "run"
    ).checkpoint
    assert gain(DOORS, starts[DOORS], trained, tmp_path, device="cuda")[0] > 0.1


def test_a_run_with_a_critic_resumes(starts, tmp_path, monkeypatch):
    def interrupted(self, step, *arguments):
        if step.number == 3:
            raise KeyboardInterrupt
        return real(self, step, *arguments)

    real = learner.Learner.learn
    settings = recipe(
        starts[DOORS], DOORS, stage("ppo", steps=3, tasks=16), device="cuda", checkpoint_every=1
    )
    unbroken = weights(train(settings, tmp_path / "unbroken").checkpoint)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(learner.Learner, "learn", interrupted)
        train(settings, tmp_path / "resumed")
    resumed = weights(train(settings, tmp_path / "resumed").checkpoint)
    assert (resumed - unbroken).norm() < 0.01 * (unbroken - weights(starts[DOORS])).norm()
