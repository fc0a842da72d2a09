"""Choose the negotiation oracle's four figures, on the train split alone.

Every point of a fixed grid plays the first tasks of both games, from both seats, against the training pool.
The highest mean reward wins. The script fails if the oracle has other figures.
"""

import argparse
import copy
import itertools
import statistics
import sys
from typing import Any

import gym_agents
from gym_agents.envs.negotiation.strategies import ORACLE, Patient

GRID = {
    "anchor": (1.0, 1.5, 2.0),
    "start": (0.7, 1.0, 1.3),
    "end": (0.1, 0.3, 0.5),
    "margin": (0.0, 0.3, 0.6),
}


def reward(opening: Any, seat: str, strategy: Patient) -> float:
    """A negotiation's state is replaced and never changed, so a shallow copy can be played on."""
    game = copy.copy(opening)
    game.oracle_strategy = strategy
    while not game.out_of_turns():
        [mover] = game.movers()
        outcome = game.advance({mover: game.oracle(seat) if mover == seat else game.script(mover)})
        if outcome.done:
            return float(outcome.parts(seat)["task"])
    return 0.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100)
    tasks = parser.parse_args().tasks
    earned: dict[Patient, list[float]] = {Patient(*each): [] for each in itertools.product(*GRID.values())}
    for name in ("Bargaining-v0", "MultiIssue-v0"):
        game = gym_agents.make(name, split="train")
        for seed in range(tasks):
            game.reset(seed=seed)
            for strategy, rewards in earned.items():
                rewards.extend(reward(game, seat, strategy) for seat in game.seats)
    ranking = sorted(earned, key=lambda strategy: -statistics.fmean(earned[strategy]))
    for strategy in ranking[:5]:
        print(f"{statistics.fmean(earned[strategy]):.4f}  {strategy}")
    print(f"The oracle has {ORACLE}.")
    return int(ranking[0] != ORACLE)


if __name__ == "__main__":
    sys.exit(main())
