"""Times the text mode of WebShop-v0 against its target of 2 ms a step, and its search against FTS5's."""

import argparse
import resource
import sqlite3
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

import gym_agents
from gym_agents.envs.web.shop.catalog import MAX_RESULTS, Catalog
from gym_agents.envs.web.shop.words import terms_of

TARGET_MS = 2.0
_COMPARED_QUERIES = 30

Result = TypeVar("Result")


def timed(times: list[float], work: Callable[[], Result]) -> Result:
    started = time.process_time()
    result = work()
    times.append(1000 * (time.process_time() - started))
    return result


def play(env: Any, episodes: int) -> dict[str, list[float]]:
    """Search for the whole request, turn the page, then follow the oracle."""
    times: dict[str, list[float]] = defaultdict(list)
    for seed in range(episodes):
        _, info = timed(times["reset"], partial(env.reset, seed=seed))
        # Drawing the task has made this search already.
        env.catalog.search.cache_clear()
        env.catalog.at.cache_clear()
        timed(times["search"], partial(env.step, info["choices"][0]))
        timed(times["click"], partial(env.step, "click[next >]"))
        timed(times["fork"], env.fork)
        ended = False
        while not ended:
            # The oracle's own searches are not timed, since their results are cached by then.
            action = env.oracle()
            *_, terminated, truncated, _ = timed(
                [] if action.startswith("search") else times["click"], partial(env.step, action)
            )
            ended = terminated or truncated
    return times


def against_fts5(catalog: Catalog, queries: list[str]) -> tuple[float, float]:
    catalog.search.cache_clear()
    ours: list[float] = []
    theirs: list[float] = []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE words USING fts5(text, content='')")
        texts = ((" ".join(terms_of(catalog.at(row).searched_text)),) for row in range(catalog.size))
        database.executemany("INSERT INTO words VALUES (?)", texts)
        ranked = f"SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT {MAX_RESULTS}"
        for query in queries:
            match = " OR ".join(f'"{term}"' for term in terms_of(query))
            timed(theirs, lambda: database.execute(ranked, [match]).fetchall())  # noqa: B023 (called at once)
            timed(ours, partial(catalog.search, query))
    return statistics.fmean(ours), statistics.fmean(theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=100_000)
    parser.add_argument("--episodes", type=int, default=500)
    arguments = parser.parse_args()
    env = gym_agents.make("WebShop-v0", catalog_size=arguments.products, split="all")
    opening: list[float] = []
    timed(opening, partial(env.reset, seed=10**6))
    megabytes = env.catalog.path.stat().st_size / 2**20
    print(
        f"{arguments.products:,} products: opened or built in {opening[0] / 1000:.1f} s, {megabytes:.0f} MiB"
    )

    times = play(env, arguments.episodes)
    times["step"] = times["search"] + times["click"]
    for name in ("reset", "fork", "search", "click", "step"):
        tail = statistics.quantiles(times[name], n=100)[98]
        print(f"{name:<7} {statistics.fmean(times[name]):6.3f} ms of CPU on average, {tail:.3f} at the 99th")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")

    requests = [env.draw(10**6 + seed).text for seed in range(_COMPARED_QUERIES)]
    ours, theirs = against_fts5(env.catalog, requests)
    print(f"ranking alone: {ours:.3f} ms, and {theirs:.1f} ms with SQLite's FTS5: {theirs / ours:.0f}x")
    slowest = max(statistics.fmean(times[name]) for name in ("search", "click"))
    print(f"the slower kind of step takes {slowest / TARGET_MS:.0%} of the {TARGET_MS:g} ms allowed")
    return int(slowest >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
