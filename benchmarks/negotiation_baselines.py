"""Print what blind strategies earn beside the oracle, in each seat, against the split's pool of opponents.

A blind strategy pays no heed to what an offer is worth. The script fails if one comes near the oracle.
Holding out is listed apart, since it is a real answer to opponents that concede with time.
"""

import argparse
import math
import statistics
import sys
from collections.abc import Callable
from typing import Any

import gym_agents

Policy = Callable[[Any, int], str]

MOST_OF_THE_ORACLE = 0.75


def always_accept(game: Any, side: int) -> str:
    return "accept"


def always_quit(game: Any, side: int) -> str:
    return "quit"


def idle(game: Any, side: int) -> str:
    return "accept" if game.turn >= game.max_turns - 2 else "reject"


def hold_out(game: Any, side: int) -> str:
    """Ask for all that has value, or for the list price or half the budget, and accept at the last move."""
    if game.turn >= game.max_turns - 2:
        return "accept"
    return f"offer {game.write_terms(side, game.terms_for(side, 1.0))}"


def own_midpoint(game: Any, side: int) -> str:
    """Offer half of the items, or the price halfway from the seat's limit to a usual opening."""
    task = game.task
    if hasattr(task, "counts"):
        return "offer " + " ".join(str((count + 1) // 2) for count in task.counts)
    ends = (task.cost, task.list_price) if side else (task.budget, task.budget / 2)
    return f"offer {sum(ends) / 200:.2f}"


def midpoint_of_offers(game: Any, side: int) -> str:
    """Split the difference between the two latest offers, after opening at the seat's own midpoint."""
    own, other = game.records[side].offers, game.records[1 - side].offers
    if not own or not other:
        return own_midpoint(game, side)
    if isinstance(own[-1], int):
        return f"offer {game.write_terms(side, (own[-1] + other[-1]) // 2)}"
    middle = tuple((first + second + 1 - side) // 2 for first, second in zip(own[-1], other[-1], strict=True))
    return f"offer {game.write_terms(side, middle)}"


def oracle(game: Any, side: int) -> str:
    reply: str = game.oracle(game.seats[side])
    return reply


BLIND: dict[str, Policy] = {
    "Always accept": always_accept,
    "Always quit": always_quit,
    "Always its own midpoint": own_midpoint,
    "Always the midpoint of the offers": midpoint_of_offers,
    "Reject, and accept at the last move": idle,
}
POLICIES = BLIND | {"Hold out, and accept at the last move": hold_out, "Oracle": oracle}


def scores(game: Any, side: int, policy: Policy, tasks: int) -> list[float]:
    earned = []
    for seed in range(min(tasks, game.num_tasks or tasks)):
        game.reset(seed=seed)
        while not any(game.last(observe=False)[2:4]):
            mover = game.agent_selection
            game.step(policy(game, side) if mover == game.seats[side] else game.script(mover))
        earned.append(game.rewards[game.seats[side]])
    return earned


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--split", default="test")
    parser.add_argument("--products", help="a file of products, in place of generated ones")
    arguments = parser.parse_args()
    bargaining = gym_agents.make("Bargaining-v0", split=arguments.split, products=arguments.products)
    items = gym_agents.make("MultiIssue-v0", split=arguments.split)
    places = [(bargaining, 0), (bargaining, 1), (items, 0), (items, 1)]
    print("| Mean reward, with 95% interval | Buyer | Seller | MultiIssue, first | MultiIssue, second |")
    print("|---|---|---|---|---|")
    means = []
    for name, policy in POLICIES.items():
        samples = [scores(game, side, policy, arguments.tasks) for game, side in places]
        means.append([statistics.fmean(each) for each in samples])
        margins = [1.96 * statistics.pstdev(each) / math.sqrt(len(each)) for each in samples]
        cells = [f"{mean:.2f} ± {margin:.2f}" for mean, margin in zip(means[-1], margins, strict=True)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    closest = max(max(blind) / best for *blind, _, best in zip(*means, strict=True))
    print(f"\nThe best blind strategy earns {closest:.0%} of the oracle's reward in its seat.")
    return int(closest > MOST_OF_THE_ORACLE)


if __name__ == "__main__":
    sys.exit(main())
