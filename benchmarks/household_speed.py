"""Times ALFWorld-v0 beside the `alfworld` package, on the same games and commands, and Household-v0's resets.

The peer gets an environment of its own in .peers/alfworld. Making it needs a C++ compiler and some minutes.
"""

import argparse
import gc
import json
import os
import random
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

import gym_agents
from gym_agents.envs.household.alfworld.game_file import load_game

T = TypeVar("T")
Times = dict[str, list[float]]

PEER = Path(__file__).parents[1] / ".peers" / "alfworld"
PACKAGES = ("alfworld==0.4.2", "textworld[pddl]==1.8.0")
TURNS = 30
MEASURES = ("first reset", "repeated reset", "step")

# The peer at its cheapest: one process, its own renaming wrapper, and no expert or batching on top.
PEER_PROGRAM = """
import json, resource, sys, time
import textworld
from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
from textworld.envs import PddlEnv

def timed(name, work):
    started = time.perf_counter()
    result = work()
    times[name].append(time.perf_counter() - started)
    return result

times, seen = {"first reset": [], "repeated reset": [], "step": []}, []
env = AlfredDemangler(PddlEnv(textworld.EnvInfos(won=True, admissible_commands=True)))
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for path, commands in json.load(sys.stdin):
    timed("first reset", lambda: (env.load(path), env.reset()))
    states = [timed("repeated reset", env.reset)]
    states += [timed("step", lambda: env.step(command))[0] for command in commands]
    seen += [[state.feedback, state["admissible_commands"], state["won"]] for state in states]
growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
print(json.dumps([times, seen, growth / (1e6 if sys.platform == "darwin" else 1e3)]))
"""


def timed(times: list[float], work: Callable[..., T], *arguments: Any, **options: Any) -> T:
    started = time.perf_counter()
    result = work(*arguments, **options)
    times.append(time.perf_counter() - started)
    return result


def report(label: str, seconds: list[float]) -> None:
    p50, p99, most = np.percentile(seconds, [50, 99, 100]) * 1000
    print(f"{label:<36} p50 {p50:9.3f}  p99 {p99:9.3f}  max {most:9.3f} ms  ({len(seconds)} timed)")


def play(env: Any, seed: int) -> tuple[Times, list[str], list[Any]]:
    """Time a game that this process has not parsed yet, under a mix of oracle and random commands."""
    times: Times = defaultdict(list)
    timed(times["first reset"], env.reset, seed=seed)
    observation, info = timed(times["repeated reset"], env.reset, seed=seed)
    rng, seen = random.Random(seed), [[observation, info["choices"], False]]
    commands: list[str] = []
    while len(commands) < TURNS and not info.get("success"):
        commands.append(env.oracle() if rng.random() < 0.5 else rng.choice(info["choices"]))
        observation, *_, info = timed(times["step"], env.step, commands[-1])
        seen.append([observation, info["choices"], info["success"]])
    return times, commands, seen


def megabytes(env_id: str, **options: Any) -> float:
    """Trace what one more environment holds after an episode, with its own parsed game."""
    load_game.cache_clear()
    tracemalloc.start()
    env: Any = gym_agents.make(env_id, **options)
    play(env, 0)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / 1e6


def peer_python() -> Path:
    python = PEER / "bin" / "python"
    # Importing the peer makes its data folder, by default in the user's home.
    os.environ.setdefault("ALFWORLD_DATA", str(PEER / "data"))
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
    if subprocess.run([python, "-c", "import alfworld, fast_downward"], capture_output=True).returncode:
        print(f"Installing the peer in {PEER}. This takes some minutes.", file=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
    return python


def compare(paths: list[Path], plays: list[tuple[Times, list[str], list[Any]]]) -> None:
    request = json.dumps([(str(path), commands) for path, (_, commands, _) in zip(paths, plays, strict=True)])
    command = [str(peer_python()), "-c", PEER_PROGRAM]
    reply = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True).stdout
    theirs, seen, growth = json.loads(reply.splitlines()[-1])
    if seen != [each for *_, ours in plays for each in ours]:
        sys.exit("The two engines disagreed, so their times cannot be compared.")
    print(
        f"\nOn the first {len(paths)} games, both gave the same {len(seen)} replies, choices and win flags."
    )
    for name in MEASURES:
        report(f"alfworld {name}", theirs[name])
    print(f"{'alfworld memory':<36} {growth:.0f} MB of growth in the peak resident size")
    for name in MEASURES:
        ours, peer = fmean(each for times, *_ in plays for each in times[name]), fmean(theirs[name])
        print(f"{name + ', mean':<36} {ours * 1000:.3f} ms against {peer * 1000:.1f} ms  {peer / ours:.0f}x")


def time_real_games(games: Path, count: int, compared: int) -> None:
    making: list[float] = []
    env: Any = timed(making, gym_agents.make, "ALFWorld-v0", games=games, split="all")
    paths = env.paths[:count]
    gc.collect()
    plays = [play(env, seed) for seed in range(len(paths))]
    print(f"{'ALFWorld-v0 make':<36} {making[0] * 1000 / env.num_tasks:.3f} ms a file, to check and hash it")
    for name in MEASURES:
        report(f"ALFWorld-v0 {name}", [each for times, *_ in plays for each in times[name]])
    largest = max(paths, key=lambda path: path.stat().st_size)
    size = megabytes("ALFWorld-v0", games=largest, split="all")
    print(f"{'ALFWorld-v0 memory':<36} {size:.3f} MB, with the largest game")
    if compared:
        compare(paths[:compared], plays[:compared])


def time_generated_games(count: int) -> None:
    for difficulty in ("easy", "medium", "hard"):
        for split in ("train", "test"):
            env: Any = gym_agents.make("Household-v0", difficulty=difficulty, split=split)
            seconds: list[float] = []
            gc.collect()
            for seed in range(count):
                timed(seconds, env.reset, seed=seed)
            report(f"Household-v0 reset, {difficulty} {split}", seconds)
    report(
        "Household-v0 step, hard", [each for seed in range(count // 5) for each in play(env, seed)[0]["step"]]
    )
    print(f"{'Household-v0 memory':<36} {megabytes('Household-v0', difficulty='hard'):.3f} MB\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="?", type=Path, help="ALFWorld games; without them, only Household-v0")
    parser.add_argument("--compared", type=int, default=16, help="how many games the peer plays too")
    parser.add_argument("--quick", action="store_true", help="a reduced run, without the peer")
    arguments = parser.parse_args()
    if arguments.compared < 0:
        parser.error("--compared must be 0 or more")
    time_generated_games(10 if arguments.quick else 1000)
    if arguments.games:
        try:
            time_real_games(arguments.games, *((5, 0) if arguments.quick else (1000, arguments.compared)))
        except (gym_agents.InputError, subprocess.CalledProcessError) as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
