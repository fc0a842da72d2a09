"""Show that every MiniWoB page starts and repeats for a seed, and that the scripted solvers solve theirs."""

import argparse
import sys
from typing import Any

import gym_agents
from gym_agents.core.hashing import derive_rng
from gym_agents.envs.web.miniwob.catalog import task_names
from gym_agents.envs.web.miniwob.solvers import SOLVERS


def wander(env: Any, seed: int, steps: int) -> list[Any]:
    """Click and type at random, and give all that was seen."""
    rng, seen = derive_rng("wander", seed), [env.reset(seed=seed)]
    for _ in range(steps):
        action = "wait"
        if elements := env.unwrapped.view.find():
            element = rng.choice(elements)
            verbs = ["type[{}][an]", "click[{}]"] if element.role == "textbox" else ["click[{}]"]
            action = rng.choice(verbs).format(element.number)
        seen.append(env.step(action))
        if any(seen[-1][2:4]):
            break
    return seen


def is_solved(env: Any, seed: int) -> bool:
    env.reset(seed=seed)
    while not any((result := env.step(env.unwrapped.oracle()))[2:4]):
        pass
    return bool(result[4]["success"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3, help="random actions in an episode that is repeated")
    parser.add_argument("--seeds", type=int, default=2, help="problems for each solver")
    arguments = parser.parse_args()
    names, scripted = task_names(), sorted(SOLVERS)
    with gym_agents.make("MiniWoB-v0") as env:
        differing = [
            name
            for seed, name in enumerate(names)
            if wander(env, seed, arguments.steps) != wander(env, seed, arguments.steps)
        ]
    print(f"{len(names)} pages started, and {len(names) - len(differing)} repeated.", *differing, flush=True)
    count = arguments.seeds * len(scripted)
    with gym_agents.make("MiniWoB-v0", task=scripted, split="test") as env:
        lost = [
            f"{scripted[seed % len(scripted)]}:{seed}" for seed in range(count) if not is_solved(env, seed)
        ]
    print(f"The solvers of {len(scripted)} pages solved {count - len(lost)} of {count} problems.", *lost)
    if differing or lost:
        sys.exit("Missed: every page repeats, and every problem is solved.")


if __name__ == "__main__":
    main()
