"""Plays the oracle on many tasks of the shop and of world sites, and scripted shoppers that never read."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import gym_agents

_EXAMPLES = Path(__file__).parents[1] / "synthesis"

Player = Callable[[Any], Iterator[str]]


def oracle(env: Any) -> Iterator[str]:
    while True:
        yield env.oracle()


def first_hit(env: Any) -> Iterator[str]:
    """WebShop's rule baseline: search for the request, and buy the first result as it is."""
    yield f"search[{env.task.text}]"
    yield f"click[{env.page.results[0][0].label}]"
    yield "click[buy now]"


def first_hit_with_options(env: Any) -> Iterator[str]:
    for action in first_hit(env):
        if action == "click[buy now]":
            yield from (f"click[{value}]" for value in env.task.options if env.page.link(value))
        yield action


def first_in_stock(env: Any, wanted: int = 1) -> Iterator[str]:
    """Open up to five results within the price until one offers the options, and buy it unread."""
    yield f"search[{env.task.text}]"
    labels = [link.label for link, product in env.page.results if product.cents <= env.task.cap]
    for tried, label in enumerate(labels[:5] or [env.page.results[0][0].label]):
        if tried:
            yield "click[< prev]"
        yield f"click[{label}]"
        wanted -= all(env.page.link(value) for value in env.task.options)
        if not wanted:
            break
    yield from (f"click[{value}]" for value in env.task.options if env.page.link(value))
    yield "click[buy now]"


def second_in_stock(env: Any) -> Iterator[str]:
    """The generator is biased against the first, so this shows what dodging that bias earns."""
    return first_in_stock(env, 2)


def report(name: str, env_id: str, player: Player, tasks: int, **options: Any) -> bool:
    """Print one line, and say whether every task was solved."""
    scores, turns = [], []
    with closing(gym_agents.make(env_id, **options)) as env:
        for seed in range(min(tasks, env.num_tasks or tasks)):
            env.reset(seed=seed)
            for action in player(env):
                _, reward, terminated, truncated, _ = env.step(action)
                if terminated or truncated:
                    break
            scores.append(reward)
            turns.append(env.turn)
    solved = scores.count(1) / len(scores)
    figures = f"score {statistics.fmean(scores):.2f}, {statistics.fmean(turns):.1f} turns"
    print(f"{name:<42} {len(scores):>5} tasks: {solved:6.1%} solved, {figures}", flush=True)
    return solved == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2000, help="for each line of the text mode")
    parser.add_argument("--browser-tasks", type=int, default=20, help="for each line in the browser")
    parser.add_argument("--db", default=_EXAMPLES / "library.sql", help="the source of a from-db world")
    arguments = parser.parse_args()
    tasks, few, passed = arguments.tasks, arguments.browser_tasks, []
    if tasks:
        for split in ("train", "test"):
            passed.append(report(f"shop, {split}: oracle", "WebShop-v0", oracle, tasks, split=split))
        for player in (first_hit, first_hit_with_options, first_in_stock, second_in_stock):
            report(f"shop, train: {player.__name__.replace('_', ' ')}", "WebShop-v0", player, tasks)
    if few:
        passed.append(report("shop in the browser: oracle", "WebShop-v0", oracle, few, browser=True))
        for split in ("train", "test"):
            passed.append(
                report(f"generated sites, {split}: oracle", "WorldSite-v0", oracle, few, split=split)
            )
        with tempfile.TemporaryDirectory() as folder:
            gym_agents.synth_from_db(arguments.db, folder, tasks=few)
            options = {"world": folder, "split": "all"}
            passed.append(report("a database's site: oracle", "WorldSite-v0", oracle, few, **options))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
