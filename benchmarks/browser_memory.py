"""Show that memory, processes and open files stay flat over many episodes, the browser's included."""

import argparse
import os
import statistics
import sys
from pathlib import Path

from browser_usage import family, megabytes

import gym_agents

MOST_GROWTH = 1.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=300)
    episodes = parser.parse_args().episodes
    sizes = []
    print(f"{'Episodes':>8}{'All, MB':>10}{'Python':>10}{'Driver':>10}{'Processes':>11}{'Open files':>12}")
    with gym_agents.make("MiniWoB-v0", task="click-link,login-user,click-tab,read-table,choose-list") as env:
        for seed in range(episodes):
            env.reset(seed=seed)
            while not any(env.step(env.unwrapped.oracle())[2:4]):
                pass
            if seed % 5 == 4:
                pids = family(os.getpid())
                sizes.append(megabytes(pids))
                if (seed + 1) % 25 == 0:
                    figures = "".join(f"{megabytes(part):>10.0f}" for part in (pids, pids[:1], pids[1:2]))
                    files = len(list(Path("/proc/self/fd").iterdir()))
                    print(f"{seed + 1:>8}{figures}{len(pids):>11}{files:>12}", flush=True)
    # The first third is left out, since caches fill and heaps find their size in it.
    third = max(1, len(sizes) // 3)
    growth = statistics.median(sizes[-third:]) / statistics.median(sizes[-2 * third : -third] or sizes)
    left = len(family(os.getpid())) - 1
    print(f"The last third took {growth:.2f}x the memory of the middle third. Processes left: {left}.")
    if growth > MOST_GROWTH or left:
        sys.exit(f"Missed: at most {MOST_GROWTH}x, and nothing left.")


if __name__ == "__main__":
    main()
