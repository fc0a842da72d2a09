"""Advantages for 128 episodes of 50 turns, and for four and sixteen times as many turns.

The time is that of the call which training makes, with its checks. Half of the observations are repeats.
"""

import random
import statistics
import time

from gym_agents import Ending, Episode, Seat, Task, Tokens, Turn
from gym_agents.trainers.credit import batch_of, estimate
from gym_agents.trainers.stages import Reinforcement

METHODS = ("grpo", "dr_grpo", "rloo", "rebn", "gigpo", "hgpo", "tree_grpo", "dr_mas", "magrpo")
SIZES = ((128, 50), (512, 50), (512, 200))
TARGET_MS = 50


def episodes_of(count: int, length: int) -> list[Episode]:
    rng, tokens, episodes = random.Random(0), Tokens((1,), (2,) * 20), []
    for number in range(count):
        paid = [{"task": float(step == length - 1 and rng.random() < 0.5)} for step in range(length)]
        seen = [f"{'You are in a room. ' * 20}{rng.randrange(5 * length)}" for _ in range(length)]
        turns = [Turn("a_0", n, seen[n], "go", "go", rewards=paid[n], tokens=tokens) for n in range(length)]
        seats = {"a_0": Seat(rewards=paid[-1])}
        episodes.append(Episode(Task("x"), str(number // 8), number, Ending.TERMINATED, tuple(turns), seats))
    return episodes


def milliseconds(method: str, episodes: list[Episode]) -> float:
    stage, times = Reinforcement(method=method, steps=1, learning_rate=1, invalid_penalty=0), []
    for _ in range(5):
        started = time.perf_counter()
        estimate(batch_of(episodes, stage), stage)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


if __name__ == "__main__":
    batches, slowest = [episodes_of(*size) for size in SIZES], 0.0
    for name in METHODS:
        base, *larger = (milliseconds(name, batch) for batch in batches)
        slowest = max(slowest, base)
        print(
            f"{name:10} {base:5.1f} ms; 4x the turns: {larger[0] / base:.1f}x; 16x: {larger[1] / base:.1f}x"
        )
    raise SystemExit(slowest >= TARGET_MS)
