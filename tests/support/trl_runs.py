"""Short runs of the tiny model, to compare trainers by."""

import json

import torch
from safetensors.torch import load_file

from gym_agents import train


def warm_start(tiny_model, folder):
    """A model that is right now and then at Echo, so that groups have a signal."""
    stages = {"imitation": {"steps": 9, "tasks": 4, "learning_rate": 6e-3}}
    return train(recipe(tiny_model, trainer="local", stages=stages, device="cpu"), folder).checkpoint


def recipe(model, stage=None, **settings):
    grpo = {"steps": 2, "tasks": 4, "group_size": 16, "learning_rate": 2e-3} | (stage or {})
    base = {"trainer": "trl", "env": "tests.support.envs:Echo", "model": model, "max_tokens": 3, "lora": None}
    return base | {"stages": {"grpo": grpo}} | settings


def metrics(out):
    return [json.loads(line) for line in (out / "metrics.jsonl").read_text().splitlines()]


def weights(checkpoint):
    [path] = checkpoint.glob("*model.safetensors")
    return torch.cat([tensor.flatten() for _, tensor in sorted(load_file(path).items())])
