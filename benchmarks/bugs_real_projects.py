"""Run `synth bugs` on the source archives of three PyPI projects, and validate each task in SWE-v0.

A task is valid if the oracle scores 1 and an empty patch 0. The archives, and a virtual environment with
pytest, are kept in `.peers/bugs`. This takes several minutes, and resumes.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import gym_agents
from gym_agents.synthesis.bugs.job import synth_bugs
from gym_agents.synthesis.procedural.workers import usable_cores

PROJECTS = {"cachetools": "8.0.5", "parse": "1.22.4", "toolz": "1.2.0"}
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


def outcomes(tasks: Path, venv: Path, runs: Path, agent: str) -> dict[int, bool]:
    """Give each scored task's success."""
    options = {"instances": str(tasks), "venv": str(venv), "split": "all"}
    gym_agents.evaluate("SWE-v0", agent, runs / agent, options=options, concurrency=usable_cores())
    return {each.task.seed: each.success for each in gym_agents.read_episodes(runs / agent) if each.scored}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=36, help="for each project")
    parser.add_argument("--out", type=Path, default=Path("runs/bugs"))
    arguments, venv, total = parser.parse_args(), pytest_venv(), 0
    for name, version in PROJECTS.items():
        tasks, runs = arguments.out / "tasks" / name, arguments.out / "runs" / name
        report = synth_bugs(
            source_archive(name, version), tasks, tasks=arguments.tasks, venv=venv, workers=usable_cores()
        )
        fixed, untouched = (outcomes(tasks, venv, runs, agent) for agent in ("oracle", "noop"))
        valid = sum(success and untouched.get(seed) is False for seed, success in fixed.items())
        total += valid
        print(f"{name} {version}: {report.tests} tests, {report.tasks} tasks, {valid} valid")
        print(f"  rejected: {report.reasons}", flush=True)
    print(f"{total} valid tasks; the target is {TARGET}")
    return 0 if total >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
