"""Times `synth worlds`, compares its memory at two counts, and counts what it made."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from world_structure import structure_of

from gym_agents.core.hashing import digest_files
from gym_agents.worlds.folder import FILES, find_worlds, read_tasks
from gym_agents.worlds.spec import WorldSpec


def generate(out: Path, count: int) -> dict[str, Any]:
    """Run the command, and give its report with its time and the peak memory of its largest process."""
    command = [sys.executable, "-m", "gym_agents", "synth", "worlds", "--json", "--count", str(count)]
    start = time.perf_counter()
    with subprocess.Popen([*command, "--out", str(out)], stdout=subprocess.PIPE) as process:
        assert process.stdout
        report: dict[str, Any] = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return report | {"seconds": time.perf_counter() - start, "peak_mb": peak}


def describe(folders: list[Path]) -> None:
    specs = [WorldSpec.model_validate_json((folder / "world.json").read_bytes()) for folder in folders]
    combinations: dict[object, set[str]] = {"train": set(), "test": set()}
    types: Counter[str] = Counter()
    difficulties: Counter[int] = Counter()
    canaries = 0
    for folder, spec in zip(folders, specs, strict=True):
        for task in read_tasks(folder):
            combinations[task.split].add(str(spec.origin["patterns"]))
            types[task.type] += 1
            difficulties[task.difficulty] += 1
            canaries += task.canary is not None
    tools, tables = [len(spec.tools) for spec in specs], [len(spec.tables) for spec in specs]
    print(f"Tools a world: {fmean(tools):.1f} ({min(tools)} to {max(tools)})")
    print(f"Tables a world: {fmean(tables):.1f} ({min(tables)} to {max(tables)})")
    print(f"Domains: {len({str(spec.origin['domain']) for spec in specs})}")
    print(f"Distinct structures: {len(set(map(structure_of, specs)))}")
    train, test = combinations.values()
    print(f"Pattern combinations: {len(train)} in train, {len(test)} in test, {len(train & test)} in both")
    print(f"Task types: {dict(types.most_common())}; with a canary: {canaries}")
    print(f"Difficulties: {dict(sorted(difficulties.items()))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    count = parser.parse_args().count
    with tempfile.TemporaryDirectory() as scratch:
        contents = []
        for name, size in (("few", max(count // 10, 1)), ("all", count)):
            made = generate(Path(scratch, name), size)
            print(
                f"{size} worlds: {made['tasks']} tasks in {made['seconds']:.0f} s, "
                f"peak {made['peak_mb']:.0f} MB; rejected {made['reasons']}"
            )
            folders = find_worlds(Path(scratch, name))
            contents.append([digest_files(folder / file for file in FILES) for folder in folders])
        print(f"The first worlds are the same in both runs: {contents[0] == contents[1][: len(contents[0])]}")
        describe(folders)


if __name__ == "__main__":
    main()
