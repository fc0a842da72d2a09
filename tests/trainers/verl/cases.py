"""Recipes that both trainers run, and the comparison of what each trains on."""

import json
import os
import subprocess
from unittest import mock

import pytest
import torch
from safetensors.torch import load_file

import gym_agents
from tests.trainers.verl.peer import PEER, ROOT

GAMES = "tests/trainers/verl/games.py"
CRITIC = {"critic": {"warmup": 1}, "group_size": 2, "steps": 3}
STAGES = {
    "gigpo": (
        {"prompt": {"history": 1}, "evaluation": {"every": 2, "tasks": 3}, "micro_batch_tokens": 16},
        {"method": "gigpo", "invalid_penalty": 0.1, "reward_scale": 10, "updates": 2, "epochs": 2}
        | {"loss": {"kl": {"weight": 0.5}, "tis": {}, "entropy": 0.01}, "temperature": 0.8},
    ),
    "faulty": ({"env_options": {"faulty": True}}, {"method": "dr_grpo", "group_size": 6}),
    "roles": (
        {"env": f"{GAMES}:Duet", "seats": {"drum": "oracle"}},
        {"method": "dr_mas", "loss": {"aggregation": "seq-mean-token-mean"}},
    ),
    "frozen": ({"env": f"{GAMES}:Duet", "seats": {"second": "frozen", "drum": "oracle"}}, {"method": "gspo"}),
    "tree": ({}, {"method": "tree_grpo", "group_size": 2}),
    "own": ({}, {"advantage": f"{GAMES}:middle_turn"}),
    "ppo": ({"prompt": {"history": 1}}, {"method": "ppo", **CRITIC}),
    "turn_ppo": ({}, {"method": "turn_ppo", **CRITIC}),
}


def recipe_of(name, model):
    settings, stage = STAGES[name]
    stage = {"method": "grpo", "steps": 2, "tasks": 2, "group_size": 3, "learning_rate": 1e-4} | stage
    common = {"env": f"{GAMES}:Parity", "model": model, "max_tokens": 3, "lora": None}
    return common | settings | {"stages": {"learn": stage}}


def case_of(name, model, out, *overrides):
    # verl's critic is refused without bf16, which the stand-in workers ignore.
    precision = ["bf16=true"] if "critic" in STAGES[name][1] else []
    overrides = ["trainer=verl", *precision, *overrides]
    return {"recipe": recipe_of(name, model), "out": str(out), "overrides": overrides, "dry_run": False}


def drive(python, folder, cases, *flags, run=None):
    (folder / "cases.json").write_text(json.dumps(cases))
    command = [python, ROOT / "tests/trainers/verl/drive.py", folder / "cases.json", *flags]
    own = {"OMP_NUM_THREADS": "1", "HF_DATASETS_CACHE": str(folder / "datasets"), "HF_HUB_OFFLINE": "1"}
    # Compiling verl and its libraries anew would take most of a short run.
    own |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(PEER / "bytecode")}
    if run:
        done = run(command, env=own)
    else:
        done = subprocess.run(command, cwd=ROOT, env=os.environ | own, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return json.loads((folder / "results.json").read_text())


def assert_trains_as_local(name, model, result, out, local_out):
    """Each optimiser step must see the same rows, and the weights must end up the same."""
    from gym_agents.trainers.local import learner

    assert result["error"] is None, result["trace"]
    with mock.patch.object(learner, "update", wraps=learner.update) as update:
        gym_agents.train(recipe_of(name, model), local_out)
    expected = [call.args[2] for call in update.call_args_list]
    assert len(result["updates"]) == len(expected) > 0
    for given, rows in zip(result["updates"], expected, strict=True):
        found = sorted(map(_as_local, given))
        wanted = sorted((row.ids, row.mask, row.advantages) for row in rows)
        assert [each[:2] for each in found] == [each[:2] for each in wanted]
        assert [each[2] for each in found] == [pytest.approx(each[2], abs=1e-4) for each in wanted]
    steps = recipe_of(name, model)["stages"]["learn"]["steps"]
    theirs = torch.load(out / f"verl/checkpoints/global_step_{steps}/actor/model_world_size_1_rank_0.pt")
    ours, first = (
        load_file(f"{each}/model.safetensors") for each in (local_out / "checkpoints/learn", model)
    )
    moved = sum((ours[key] - first[key]).abs().sum() for key in ours)
    assert sum((ours[key] - theirs[key]).abs().sum() for key in ours) < 0.01 * moved


def _as_local(row):
    """verl's mask begins after the prompt, and its row goes on past the last trained id."""
    ids, mask, advantages = row
    prompt = len(ids) - len(mask)
    end = len(ids) - mask[::-1].index(1)
    return ids[:end], ([False] * prompt + list(map(bool, mask)))[:end], ([0.0] * prompt + advantages)[:end]
