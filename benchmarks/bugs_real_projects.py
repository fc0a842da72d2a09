"""Run `synth bugs` on the source archives of three PyPI projects, and validate each task in SWE-v0.

A task is valid if the oracle scores 1 and an empty patch 0. The archives, and a virtual environment with
pytest, are kept in `.peers/bugs`. This takes several minutes.
"""

import argparse
import functools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import gym_agents
from gym_agents.synthesis.bugs.job import synth_bugs
from gym_agents.synthesis.procedural.workers import usable_cores

PROJECTS = {"parse": "1.22.4", "schema": "0.7.8", "toolz": "1.2.0"}
FOLDER = Path(__file__).parents[1] / ".peers" / "bugs"
TARGET = 100


def pytest_venv() -> Path:
    venv = FOLDER / "venv"
    if not (venv / "bin" / "pytest").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run(
            [venv / "bin" / "python", "-m", "pip", "install", "--quiet", "pytest==9.2.0"], check=True
        )
    return venv


def source_archive(name: str, version: str) -> Path:
    archive = FOLDER / f"{name}-{version}.tar.gz"
    if not archive.exists():
        download = ["download", "--quiet", "--no-deps", "--no-binary", name, "--dest", str(FOLDER)]
        subprocess.run([sys.executable, "-m", "pip", *download, f"{name}=={version}"], check=True)
    return archive


def is_valid(tasks: Path, venv: Path, seed: int) -> bool:
    with closing(gym_agents.make("SWE-v0", instances=tasks, venv=venv, split="all")) as env:
        rewards = []
        for policy in (env.unwrapped.oracle, env.unwrapped.noop):
            env.reset(seed=seed)
            terminated = truncated = False
            while not (terminated or truncated):
                _, reward, terminated, truncated, _ = env.step(policy())
            rewards.append(reward)
    return rewards == [1, 0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=35, help="for each project")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--out", type=Path, default=Path("runs/bugs"))
    arguments, venv, total = parser.parse_args(), pytest_venv(), 0
    for name, version in PROJECTS.items():
        archive, tasks = source_archive(name, version), arguments.out / name
        report = synth_bugs(
            archive, tasks, tasks=arguments.tasks, venv=venv, workers=arguments.workers, progress=True
        )
        with ThreadPoolExecutor(arguments.workers) as pool:
            valid = sum(pool.map(functools.partial(is_valid, tasks, venv), range(report.tasks)))
        total += valid
        print(f"{name} {version}: {report.tests} tests, {report.tasks} tasks, {valid} valid")
        print(f"  rejected: {report.reasons}", flush=True)
    print(f"{total} valid tasks; the target is {TARGET}")
    return 0 if total >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
