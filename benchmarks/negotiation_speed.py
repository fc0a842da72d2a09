"""Time a negotiation's whole `env.step`, with its observation, and its reset and fork.

Episodes between the oracle and the pool's scripts are recorded, and then replayed under the CPU clock. A step
of a Gymnasium form is two moves, with the opponent's script. The figure is the median of the rounds.
"""

import argparse
import statistics
import sys
import time
from typing import Any

import gymnasium

import gym_agents

ENVS = ("Bargaining-v0", "MultiIssue-v0", "Bargaining-Buyer-v0", "Bargaining-Seller-v0")
MOST_MICROSECONDS = 100


def record(env: Any, seed: int) -> list[str]:
    env.reset(seed=seed)
    replies: list[str] = []
    is_over = False
    while not is_over:
        if isinstance(env, gymnasium.Env):
            replies.append(env.unwrapped.oracle())  # type: ignore[attr-defined]
            is_over = any(env.step(replies[-1])[2:4])
        else:
            seat = env.agent_selection
            replies.append(env.oracle(seat) if seat == env.seats[0] else env.script(seat))
            env.step(replies[-1])
            is_over = any(env.last()[2:4])
    return replies


def replay(env: Any, episodes: list[list[str]]) -> tuple[float, float, float]:
    """Give the mean microseconds of a step, a reset and a fork."""
    is_game = not isinstance(env, gymnasium.Env)
    stepping = resetting = forking = 0.0
    for seed, replies in enumerate(episodes):
        started = time.process_time()
        env.reset(seed=seed)
        was_reset = time.process_time()
        for reply in replies:
            env.step(reply)
            if is_game:
                env.last()
        ended = time.process_time()
        env.fork()
        forking += time.process_time() - ended
        stepping += ended - was_reset
        resetting += was_reset - started
    count = len(episodes)
    return 1e6 * stepping / sum(map(len, episodes)), 1e6 * resetting / count, 1e6 * forking / count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    envs = {name: gym_agents.make(name) for name in ENVS}
    played = {name: [record(env, seed) for seed in range(arguments.episodes)] for name, env in envs.items()}
    rounds = [{name: replay(envs[name], played[name]) for name in ENVS} for _ in range(arguments.rounds)]
    print(f"{'microseconds':<24}{'step':>8}{'reset':>8}{'fork':>8}")
    slowest = 0.0
    for name in ENVS:
        medians = [statistics.median(times) for times in zip(*(each[name] for each in rounds), strict=True)]
        slowest = max(slowest, medians[0])
        print(f"{name:<24}" + "".join(f"{median:>8.1f}" for median in medians))
    print(f"The slowest step takes {slowest:.0f} microseconds; the target is under {MOST_MICROSECONDS}.")
    return int(slowest >= MOST_MICROSECONDS)


if __name__ == "__main__":
    sys.exit(main())
