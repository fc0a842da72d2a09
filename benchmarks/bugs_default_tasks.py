"""Make SWE-v0's default tasks again with `synth bugs`, and compare them with those that ship."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from gym_agents.envs.swe.selection import PROJECTS
from gym_agents.synthesis.bugs.job import synth_bugs
from gym_agents.synthesis.procedural.workers import usable_cores

SPLITS = {"league": "test", "rota": "train", "stockroom": "test", "tally": "train", "typeset": "train"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the tasks that ship")
    write, differing = parser.parse_args().write, 0
    for name, split in SPLITS.items():
        with tempfile.TemporaryDirectory() as folder:
            # With two failing tests, one stays hidden after the issue has shown the other.
            report = synth_bugs(
                PROJECTS / name / "repository",
                folder,
                name=name,
                split=split,
                test_cmd="python -m unittest discover -s tests",
                test_seconds=30.0,
                min_failing=2,
                workers=usable_cores(),
            )
            if write:
                for file in ("bugs.json", "report.json", "tasks.jsonl"):
                    shutil.copyfile(Path(folder, file), PROJECTS / name / file)
            same = Path(folder, "tasks.jsonl").read_bytes() == (PROJECTS / name / "tasks.jsonl").read_bytes()
        differing += not same
        print(
            f"{name:<10} {split:<6} {report.tasks:>3} tasks  {'as shipped' if same else 'DIFFERENT'}",
            flush=True,
        )
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
