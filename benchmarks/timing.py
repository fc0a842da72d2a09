"""What the speed benchmarks share: the model, a prompt of a set length, and fair timing."""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any

import gym_agents

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--prompt", type=int, default=600, help="tokens in the shared prompt")
    parser.add_argument("--rollouts", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=3)
    return parser.parse_args()


def text_ids(tokenizer: Any, seed: int, count: int) -> list[int]:
    """Give `count` tokens of a generated world's text. Different seeds give different text."""
    observation, info = gym_agents.make("SynthWorld-v0").reset(seed=seed)
    ids: list[int] = tokenizer.encode(f"{observation}\n{info['instructions']}\n{info['tools']}")
    return (ids * (count // len(ids) + 1))[:count]


def compare(contenders: Mapping[str, Callable[[], object]], repeats: int) -> None:
    """Time the contenders in turns, after one untimed round, and print each against the last."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats + 1):
        for name, work in contenders.items():
            started = time.perf_counter()
            work()
            seconds[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    ours = list(medians.values())[-1]
    for name, times in seconds.items():
        spread = f"{min(times[1:]):.2f} to {max(times[1:]):.2f}"
        print(f"{name:<34} {medians[name]:6.2f} s ({spread})  {medians[name] / ours:.2f}x")
