"""Time the puzzles' resets, and compare hard Sokoban with gem-llm's in speed and in solution length.

Times are CPU time of `reset` alone. The peer is installed in `.peers/gem` on the first run.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sokoban_solver import fewest_moves

import gym_agents

PEER = "gem-llm==0.1.0"
PEER_FOLDER = Path(__file__).parents[1] / ".peers" / "gem"
LEAST_SPEED_UP = 50


@dataclass(frozen=True, slots=True)
class Reset:
    seconds: float
    picture: str


def our_resets(env_id: str, difficulty: str, count: int) -> list[Reset]:
    """Alternate between the train and test splits."""
    envs = [gym_agents.make(env_id, difficulty=difficulty, split=split) for split in ("train", "test")]
    resets = []
    for seed in range(count):
        started = time.process_time()
        picture, _ = envs[seed % 2].reset(seed=seed)
        resets.append(Reset(time.process_time() - started, picture))
    return resets


def peer_python() -> Path:
    python = PEER_FOLDER / "bin" / "python"
    if not any(PEER_FOLDER.glob("lib/*/site-packages/gem_llm-*")):
        print(f"Installing {PEER} in {PEER_FOLDER}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", PEER_FOLDER], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    return python


def peer_resets(count: int) -> list[Reset]:
    command = [str(peer_python()), str(Path(__file__).with_name("gem_sokoban.py")), str(count)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [Reset(**json.loads(line)) for line in lines if line.startswith("{")]


def report_times(name: str, resets: list[Reset]) -> np.ndarray:
    """Print the spread of reset times, and return their mean and median."""
    times = np.array([1000 * reset.seconds for reset in resets])
    figures = [times.mean(), *np.percentile(times, [50, 99, 100])]
    print(f"{name:<24}{len(times):>7}" + "".join(f"{figure:>10.2f}" for figure in figures), flush=True)
    return np.array(figures[:2])


def report_lengths(name: str, resets: list[Reset]) -> np.ndarray:
    """Print the spread of shortest solutions, and return their mean and median."""
    lengths = [moves for reset in resets if (moves := fewest_moves(reset.picture)) is not None]
    figures = [np.mean(lengths), *np.percentile(lengths, [50, 0, 100])]
    solved = f"{len(lengths)}/{len(resets)}"
    print(f"{name:<24}{solved:>7}" + "".join(f"{figure:>10.1f}" for figure in figures), flush=True)
    return np.array(figures[:2])


def heading(title: str, count: str, *columns: str) -> None:
    print(f"{title:<24}{count:>7}" + "".join(f"{column:>10}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few resets, without the peer")
    quick = parser.parse_args().quick
    resets, boards, peer_boards = (10, 3, 0) if quick else (1000, 100, 30)

    heading("Reset, ms", "resets", "mean", "p50", "p99", "max")
    for env_id in ("FrozenLake-v0", "Minesweeper-v0", "Sokoban-v0"):
        for difficulty in ("easy", "medium", "hard"):
            ours = our_resets(env_id, difficulty, resets)
            our_times = report_times(f"{env_id} {difficulty}", ours)
    # The loops end on hard Sokoban, which is what the rest compares.
    if not quick:
        theirs = peer_resets(peer_boards)
        speed_up = report_times("gem-llm Sokoban hard", theirs) / our_times

    print()
    heading("Shortest solution", "solved", "mean", "p50", "min", "max")
    our_lengths = report_lengths("Sokoban-v0 hard", ours[:boards])
    if not quick:
        their_lengths = report_lengths("gem-llm Sokoban hard", theirs)
        print(f"\nHard Sokoban resets {speed_up[0]:.0f}x faster by mean and {speed_up[1]:.0f}x by median.")
        if min(speed_up) < LEAST_SPEED_UP or any(our_lengths < their_lengths):
            sys.exit(f"Missed: {LEAST_SPEED_UP}x faster, with solutions no shorter.")


if __name__ == "__main__":
    main()
