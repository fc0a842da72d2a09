"""The quickstart's control: imitation alone, for as long as its imitation and GRPO took together.

Run the quickstart first. The number of steps comes from the times that it recorded on this machine.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gym_agents
from gym_agents.benchmarks.metrics import describe_success
from gym_agents.trainers.recipe import load_recipe


def step_seconds(run: Path) -> list[float]:
    rows: list[Any] = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    return [row["play_seconds"] + row["update_seconds"] for row in rows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quickstart", nargs="?", type=Path, default=Path("runs/quickstart"))
    parser.add_argument("--steps", type=int, help="in place of the estimate, if the machine's speed varies")
    given = parser.parse_args()
    folder = given.quickstart
    recipe, seconds = load_recipe(folder / "recipe.yaml"), step_seconds(folder / "train")
    warm_start = recipe.stages["imitation"]
    steps = given.steps or round(warm_start.steps * sum(seconds) / sum(seconds[: warm_start.steps]))
    control = recipe.model_dump() | {"stages": {"imitation": warm_start.model_dump() | {"steps": steps}}}
    trained = gym_agents.train(control, folder / "train-imitation-alone", progress=True)
    summary = gym_agents.evaluate(
        recipe.env,
        f"hf:{trained.checkpoint}",
        folder / "eval-imitation-alone",
        options=recipe.env_options,
        tasks=json.loads((folder / "quickstart.json").read_text())["settings"]["tasks"],
        max_tokens=recipe.max_tokens,
        progress=True,
    )
    took = sum(step_seconds(folder / "train-imitation-alone"))
    print(
        f"Imitation alone, {steps} steps in {took:.0f} s against {sum(seconds):.0f} s:",
        describe_success(summary),
    )
