"""The learning benchmark's two tasks, with models that know how to reply in them and nothing more."""

import json

import torch
import yaml
from safetensors.torch import load_file

import gym_agents
from benchmarks.tiny_tasks import save_tiny_model
from gym_agents.benchmarks.intervals import mean_interval
from tests.support.commands import ROOT, whole_lines

DOORS, SIGNALS = "benchmarks.tiny_tasks:Doors", "benchmarks.tiny_tasks:Signals"
METHOD_RECIPES = sorted((ROOT / "trainers" / "methods").glob("*.yaml"))


def warm_starts(folder):
    """Give a checkpoint for each task, which has imitated random play."""
    save_tiny_model(folder / "model", 0)
    starts = {}
    for number, env in enumerate((DOORS, SIGNALS)):
        run = folder / f"random-{number}"
        gym_agents.evaluate(env, "random", run, options={"split": "train"}, tasks=480)
        stage = {"steps": 30, "tasks": 16, "learning_rate": 3e-3, "schedule": "linear"}
        stages = {"imitation": stage | {"run": str(run), "keep": "all"}}
        settings = recipe(str(folder / "model"), env, stages, device="cpu")
        starts[env] = gym_agents.train(settings, folder / f"start-{number}").checkpoint
    return starts


def recipe(model, env, stages, **settings):
    fixed = {"lora": None, "max_tokens": 2, "checkpoint_every": 1000}
    return {"env": env, "model": model, "stages": stages} | fixed | settings


def stage(method="grpo", **settings):
    return {"rl": {"method": method, "steps": 2, "tasks": 6, "learning_rate": 1e-3} | settings}


def on_a_tiny_task(path, starts, **settings):
    """Give a shipped recipe's last stage, with its method's own settings, on a task where it has a signal."""
    shipped = yaml.safe_load(path.read_text())
    name, last = [*shipped["stages"].items()][-1]
    env = SIGNALS if shipped.get("env", "").startswith(("Team", "Planner", "Bargaining")) else DOORS
    seats = dict(zip(("left_0", "right_0"), last.get("seats", {}).values(), strict=False))
    own = {key: value for key, value in last.items() if key != "horizon"} | {"seats": seats}
    stages = stage(**{"method": name} | own | {"steps": 2, "tasks": 8, "learning_rate": 1e-3})
    return recipe(starts[env], env, stages, **settings)


def metrics(out):
    return [json.loads(line) for line in whole_lines(out / "metrics.jsonl")]


def weights(checkpoint):
    [path] = ROOT.joinpath(checkpoint).glob("*model.safetensors")
    return torch.cat([tensor.flatten() for _, tensor in sorted(load_file(path).items())])


def gain(env, before, after, folder, tasks=200, device="cpu"):
    """Give the paired interval of the rise in held-out success."""
    results = []
    for name, model in (("before", before), ("after", after)):
        gym_agents.evaluate(
            env, f"hf:{model}", folder / name, tasks=tasks, temperature=1, max_tokens=2, device=device
        )
        results.append({each.task.seed: each.success for each in gym_agents.read_episodes(folder / name)})
    return mean_interval([[results[1][task] - results[0][task]] for task in range(tasks)])
