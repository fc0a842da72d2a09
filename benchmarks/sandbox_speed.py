"""Time a command in both sandboxes beside the Docker SDK's `exec_run`.

Times are wall time, since the work is done by other processes. Every side starts the same program,
/bin/true, and the sides take turns. The Docker rows need the engine that `.ci/docker-engine start` names.
"""

import argparse
import functools
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

import numpy as np

from gym_agents.sandbox import Blueprint, Sandbox, open_sandbox

PROGRAM = "/bin/true"
PEER = "Docker SDK exec_run"
LEAST_SPEED_UP = 10


def in_sandbox(sandbox: Sandbox) -> int | None:
    return sandbox.run(PROGRAM).status


def docker_sides(address: str, stack: ExitStack) -> dict[str, Callable[[], int | None]]:
    from docker.client import DockerClient

    client = stack.enter_context(closing(DockerClient(address)))
    container = client.containers.create("gym-agents-sandbox", ["sleep", "3600"], network_mode="none")
    stack.callback(container.remove, force=True)
    container.start()
    ours = stack.enter_context(closing(open_sandbox("docker", Blueprint())))
    return {
        "Docker sandbox": functools.partial(in_sandbox, ours),
        PEER: lambda: container.exec_run([PROGRAM]).exit_code,
    }


def command_times(rounds: int) -> dict[str, list[float]]:
    with ExitStack() as stack:
        bubblewrap = stack.enter_context(closing(open_sandbox("bubblewrap", Blueprint())))
        sides: dict[str, Callable[[], int | None]] = {
            "Plain subprocess": lambda: subprocess.run([PROGRAM], capture_output=True).returncode,
            "bubblewrap sandbox": functools.partial(in_sandbox, bubblewrap),
        }
        if address := os.environ.get("GYM_AGENTS_DOCKER_HOST"):
            sides |= docker_sides(address, stack)
        times: dict[str, list[float]] = {name: [] for name in sides}
        for _ in range(1 + rounds):
            for name, run in sides.items():
                # The engine is still tidying up when exec_run returns. That is charged to no side.
                time.sleep(0.02)
                started = time.perf_counter()
                if run() != 0:
                    sys.exit(f"{PROGRAM} failed in: {name}")
                times[name].append(1000 * (time.perf_counter() - started))
    return {name: each[1:] for name, each in times.items()}


def report(name: str, times: list[float]) -> np.ndarray:
    """Print the spread of times, and return their mean and median."""
    figures = [np.mean(times), *np.percentile(times, [50, 95])]
    print(f"{name:<28}{len(times):>7}" + "".join(f"{figure:>10.2f}" for figure in figures), flush=True)
    return np.array(figures[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few rounds, with no verdict")
    quick = parser.parse_args().quick

    print(f"{'Wall time, ms':<28}{'count':>7}{'mean':>10}{'p50':>10}{'p95':>10}")
    commands = {name: report(name, times) for name, times in command_times(2 if quick else 200).items()}
    missed = []
    print()
    if PEER not in commands:
        print('Docker was not measured. First run: eval "$(.ci/docker-engine start)"')
    for name in ("bubblewrap sandbox", "Docker sandbox") if PEER in commands else ():
        by_mean, by_median = commands[PEER] / commands[name]
        print(f"The {name} runs a command {by_mean:.0f}x faster by mean and {by_median:.0f}x by median.")
        if min(by_mean, by_median) < LEAST_SPEED_UP:
            missed.append(f"{LEAST_SPEED_UP}x in the {name}")
    if missed and not quick:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
