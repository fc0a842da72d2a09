"""Do the methods learn? Each is trained from a warm start, as is a control with shuffled rewards.

The gain is the trained model's result less the warm start's, on the same held-out tasks. The same command
resumes. See learning_studies.py for the settings.
"""

import argparse
import json
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from learning_plot import plot
from learning_studies import STUDIES, Study
from tiny_tasks import save_tiny_model

import gym_agents
from gym_agents.agents.chat import ChatAgent
from gym_agents.benchmarks.intervals import crossed_interval, mean_interval
from gym_agents.benchmarks.metrics import describe_mean
from gym_agents.models.protocol import Sampling
from gym_agents.trainers.local.policy import load_policy
from gym_agents.trainers.recipe import load_recipe

START = "start"


@dataclass(frozen=True)
class Trial:
    """All of a study's runs with one seed."""

    study: Study
    seed: int
    folder: Path
    split: str = "test"
    overrides: Sequence[str] = ()

    def warm_up(self) -> list[float]:
        study, stage = self.study, dict(self.study.warm_start)
        model = study.recipe.get("model", str(self.folder / "model"))
        if "model" not in study.recipe and not Path(model).exists():
            save_tiny_model(Path(model), self.seed)
        if study.teacher == "random":
            stage["run"], tasks = str(self.folder / "teacher"), stage["steps"] * stage["tasks"]
            options = {"split": "train"}
            gym_agents.evaluate(
                study.recipe["env"], "random", stage["run"], options=options, tasks=tasks, seed=self.seed
            )
        return self._train(START, model, {"imitation": stage}, self.seed)[0]

    def reinforce(self, method: str, *, control: bool) -> tuple[list[float], list[dict[str, Any]]]:
        owner = self.folder.with_name("seed-0") if self.study.shares_start else self.folder
        start = str(owner / START / "checkpoints" / "imitation")
        stages = {"rl": self.study.methods[method] | {"shuffle_rewards": control}}
        # Another seed than the warm start's, so that the tasks are new.
        return self._train(f"{method}-control" if control else method, start, stages, self.seed + 1000)

    def _train(
        self, name: str, model: str, stages: dict[str, Any], seed: int
    ) -> tuple[list[float], list[dict[str, Any]]]:
        """Give each held-out task's result, and each step's metrics."""
        study, run = self.study, self.folder / f"{name}-{self.split}"
        recipe = study.recipe | {"model": model, "stages": stages, "seed": seed}
        overrides = [each for each in self.overrides if name != START or not each.startswith("stages.")]
        trained = gym_agents.train(recipe, self.folder / name, overrides=overrides)
        # Loaded as the trainer loads it, so that it runs at the recipe's precision.
        policy = load_policy(load_recipe(trained.recipe), Path(trained.checkpoints[next(iter(stages))]))
        summary = gym_agents.evaluate(
            study.recipe["env"],
            ChatAgent(policy, Sampling(1.0, study.recipe["max_tokens"])),
            run,
            options=study.recipe.get("env_options", {}) | {"split": self.split},
            tasks=study.tasks,
        )
        if trained.errors or summary.errors:
            raise SystemExit(f"Episodes of {self.folder / name} were lost to errors.")
        episodes = sorted(gym_agents.read_episodes(run), key=lambda episode: episode.task.seed)
        metrics = list(map(json.loads, (self.folder / name / "metrics.jsonl").read_text().splitlines()))
        print(
            f"{self.folder / name}: {np.mean([getattr(each, study.measure) for each in episodes]):.3f}",
            flush=True,
        )
        return [float(getattr(episode, study.measure)) for episode in episodes], metrics


def compare(
    starts: list[list[float]], runs: list[tuple[list[float], list[dict[str, Any]]]], measure: str
) -> dict[str, Any]:
    gains = np.array([results for results, _ in runs]) - starts
    curve = "success_rate" if measure == "success" else "mean_reward"
    return {
        "start": np.mean(starts, axis=1).tolist(),
        "end": [float(np.mean(results)) for results, _ in runs],
        "gain": float(gains.mean()),
        "interval": crossed_interval(gains.tolist()),
        "least": min((mean_interval([[gain] for gain in seed]) or seed)[0] for seed in gains.tolist()),
        "episodes": [sum(row["episodes"] for row in metrics) for _, metrics in runs],
        "curves": [[round(row[curve], 4) for row in metrics] for _, metrics in runs],
    }


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["doors", "signals"], help=", ".join(STUDIES))
    parser.add_argument("--methods", nargs="+", help="all of a study's by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", default="test", help="use train while choosing settings")
    parser.add_argument("--no-control", action="store_true")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="the RL stage is stages.rl")
    parser.add_argument("--workers", type=int, default=2, help="processes; give each one thread")
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    return parser.parse_args()


def main() -> int:
    given = _arguments()
    found: dict[str, dict[str, Any]] = {}
    with ProcessPoolExecutor(given.workers, multiprocessing.get_context("spawn")) as pool:
        trials = {
            name: [
                Trial(STUDIES[name], seed, given.out / name / f"seed-{seed}", given.split, given.set)
                for seed in range(given.seeds)
            ]
            for name in given.studies
        }
        warming = {
            name: [pool.submit(own[0].warm_up)] * len(own)
            if STUDIES[name].shares_start
            else [pool.submit(trial.warm_up) for trial in own]
            for name, own in trials.items()
        }
        starts, runs = {}, {}
        for name, own in trials.items():
            starts[name] = [each.result() for each in warming[name]]
            for method in (each for each in STUDIES[name].methods if each in (given.methods or [each])):
                for control in (False,) if given.no_control else (False, True):
                    runs[name, method, control] = [
                        pool.submit(trial.reinforce, method, control=control) for trial in own
                    ]
        for (name, method, control), futures in runs.items():
            label = f"{name}: {method}"
            result = compare(starts[name], [each.result() for each in futures], STUDIES[name].measure)
            found[label] = found.get(label, {}) | {"control" if control else "method": result}
    (given.out / "results.json").write_text(json.dumps(found))
    (given.out / "curves.svg").write_text(plot(found))
    print("| Study and method | Start | Trained, by seed | Least gain | Gain | The control's gain |")
    print("|---" * 6 + "|")
    as_expected = True
    for label, both in found.items():
        ends = ", ".join(f"{end:.2f}" for end in both["method"]["end"])
        gains = " | ".join(describe_mean(each["gain"], each["interval"], 2) for each in both.values())
        start, least = np.mean(both["method"]["start"]), both["method"]["least"]
        print(f"| {label} | {start:.2f} | {ends} | {least:.2f} | {gains} |")
        for kind, each in both.items():
            as_expected &= (each["interval"] is not None and each["interval"][0] > 0) == (kind == "method")
    return 0 if as_expected else 1


if __name__ == "__main__":
    raise SystemExit(main())
