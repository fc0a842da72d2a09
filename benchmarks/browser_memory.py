"""Show that memory, processes and open files stay flat over many episodes, the browser's included."""

import argparse
import os
import statistics
import sys
from pathlib import Path

from browser_usage import family, megabytes, running

import gym_agents

MOST_GROWTH = 1.1
MOST_MORE = 3
"""Processes and open files. The next context is being made as they are counted, so they waver."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=300)
    episodes = parser.parse_args().episodes
    if episodes < 15:
        parser.error("--episodes must be 15 or more")
    samples: list[tuple[float, int, int]] = []
    started: set[int] = set()
    print(f"{'Episodes':>8}{'All, MB':>10}{'Python':>10}{'Driver':>10}{'Processes':>11}{'Open files':>12}")
    with gym_agents.make("MiniWoB-v0", task="click-link,login-user,click-tab,read-table,choose-list") as env:
        for seed in range(episodes):
            env.reset(seed=seed)
            while not any(env.step(env.unwrapped.oracle())[2:4]):
                pass
            if seed % 5 == 4:
                pids = family(os.getpid())
                started.update(pids[1:])
                files = len(list(Path("/proc/self/fd").iterdir()))
                samples.append((megabytes(pids), len(pids), files))
                if (seed + 1) % 25 == 0:
                    figures = "".join(f"{megabytes(part):>10.0f}" for part in (pids, pids[:1], pids[1:2]))
                    print(f"{seed + 1:>8}{figures}{len(pids):>11}{files:>12}", flush=True)
    # The first third is left out, since caches fill and heaps find their size in it.
    third = len(samples) // 3
    (memory, processes, open_files), (last_memory, last_processes, last_open_files) = (
        [statistics.median(column) for column in zip(*part, strict=True)]
        for part in (samples[-2 * third : -third], samples[-third:])
    )
    growth, more = last_memory / memory, (last_processes - processes, last_open_files - open_files)
    # A browser that outlives its driver is no longer among our descendants.
    left = len(running([*started, *family(os.getpid())[1:]]))
    print(
        f"Against the middle third, the last took {growth:.2f}x the memory, {more[0]:+g} processes "
        f"and {more[1]:+g} open files. Processes left: {left}."
    )
    if growth > MOST_GROWTH or max(more) > MOST_MORE or left:
        sys.exit(f"Missed: at most {MOST_GROWTH}x, at most {MOST_MORE} more of each, and nothing left.")


if __name__ == "__main__":
    main()
