"""Time a whole reset of SWE-v0 on bubblewrap, beside an empty sandbox and a plain Python process.

A reset ends the last sandbox, lays out a task that is in no cache, starts a new sandbox, copies the
repository in and makes its one commit.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing

import gym_agents
from gym_agents.sandbox import Blueprint, open_sandbox

RESETS = 60
TARGET_MS = 150


def main() -> int:
    with closing(gym_agents.make("SWE-v0", split="all")) as env:
        contenders: dict[str, Callable[[int], object]] = {
            "python3 -c pass": lambda _: subprocess.run(["/usr/bin/python3", "-c", "pass"], check=True),
            "an empty sandbox": lambda _: open_sandbox("bubblewrap", Blueprint()).close(),
            "a whole reset": lambda seed: env.reset(seed=seed),
        }
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for seed in range(RESETS):
            for name, work in contenders.items():
                started = time.perf_counter()
                work(seed)
                times[name].append(1000 * (time.perf_counter() - started))
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        spread = f"{min(times[name]):.0f} to {max(times[name]):.0f}"
        print(f"{name:<18}{median:6.0f} ms ({spread})  {median / medians['python3 -c pass']:.1f}x")
    print(f"The target is a median reset under {TARGET_MS} ms.")
    return 0 if medians["a whole reset"] < TARGET_MS else 1


if __name__ == "__main__":
    sys.exit(main())
