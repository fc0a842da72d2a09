"""`synth bugs`: from a project to a folder of tasks."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError, require_choice, require_count, require_seconds
from gym_agents.core.files import atomic_file, json_line, read_versioned, write_json
from gym_agents.core.hashing import digest, split_by_content
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.core.progress import Progress
from gym_agents.repos.catalog import ARCHIVE, BUGS_FORMAT, MANIFEST, TASKS
from gym_agents.repos.outline import outline
from gym_agents.repos.runtime import Runtime, checked_venv
from gym_agents.repos.sources import read_repository
from gym_agents.repos.testing import Suite
from gym_agents.repos.tree import Tree, pack
from gym_agents.sandbox.opening import require_sandbox
from gym_agents.synthesis.bugs.journal import Journal
from gym_agents.synthesis.bugs.mutations import Mutation
from gym_agents.synthesis.bugs.selection import Outcome, queues_of, source_files, tried
from gym_agents.synthesis.bugs.trials import Baseline, Trials, guess_command, measure_baseline

_REPORT = "report.json"
_JOURNAL = "progress.jsonl"


@dataclass(frozen=True, slots=True)
class BugsReport:
    tasks: int
    test_tasks: int
    rejected: int
    reasons: dict[str, int]
    kinds: dict[str, int]
    """How many tasks have each kind of bug."""
    tests: int
    flaky_tests: list[str]
    out: str = ""
    worlds: int = 0
    """Every `synth` command reports this."""


def synth_bugs(
    repository: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    tasks: int = 100,
    seed: int = 0,
    name: str | None = None,
    split: str | None = None,
    include: Sequence[str] = (),
    test_cmd: str | None = None,
    test_seconds: float = 60.0,
    venv: str | os.PathLike[str] | None = None,
    sandbox: str = "bubblewrap",
    runs: int = 2,
    min_failing: int = 1,
    per_function: int = 3,
    workers: int | None = None,
    progress: bool = False,
) -> BugsReport:
    """Make up to `tasks` tasks from a folder or a source archive. The same call resumes.

    `workers` is by default one.
    """
    workers = 1 if workers is None else workers
    counts = {"tasks": tasks, "min_failing": min_failing, "per_function": per_function}
    for label, count in {**counts, "workers": workers}.items():
        require_count(label, count)
    require_count("runs", runs, 2)
    require_seconds("test_seconds", test_seconds)
    if split is not None:
        require_choice("split", split, ("train", "test"))
    source, folder = Path(repository).expanduser().resolve(), Path(out)
    if folder.resolve().is_relative_to(source):
        raise InputError(
            f"The output folder must lie outside {source}, or agents would find the answers in it."
        )
    tree = read_repository(source)
    paths = source_files(tree, include)
    queues = queues_of(tree, paths, seed, per_function)
    if not queues:
        scope = " within --include" if include else ""
        raise InputError(f"{source} has no Python function to put a bug in{scope}.")
    require_sandbox(sandbox)
    runtime = Runtime(sandbox, checked_venv(venv))
    runtime.refuse_installed_copy(paths)
    suite = Suite(test_cmd or guess_command(runtime, tree), seconds=test_seconds)
    if not suite.is_readable:
        raise InputError(f"The test command must start python or pytest, which `{suite.command}` does not.")
    name = name or re.sub(r"(-\d[\w.]*)?\.(tar(\.\w+)?|tgz|zip)$", "", source.name)
    files = digest([[path, file.mode, digest(file.text)] for path, file in tree.items()])
    settings: dict[str, Any] = {
        "kind": "bugs",
        "name": name,
        "files": files,
        "include": list(include),
        "split": split,
        "seed": seed,
        **counts,
        "runs": runs,
        "test_cmd": suite.command,
        "test_seconds": test_seconds,
    }
    # A new job runs the tests first, so that a wrong command leaves no folder behind.
    is_begun = begun_with(folder, MANIFEST, BUGS_FORMAT, settings)
    baseline = None if is_begun else measure_baseline(runtime, tree, suite, runs + 1)
    with claim_folder(folder, MANIFEST, BUGS_FORMAT, settings):
        if not ((folder / TASKS).exists() and (folder / _REPORT).exists()):
            journal = Journal(folder / _JOURNAL)
            if "baseline" not in journal.entries:
                journal.add("baseline", asdict(baseline or measure_baseline(runtime, tree, suite, runs + 1)))
            baseline = Baseline(**journal.entries["baseline"])
            trials = Trials(runtime, tree, suite, baseline, _own_names(tree, paths), runs, min_failing)
            outcomes = tried(queues, lambda each: _remembered(journal, trials, each), per_function, workers)
            with closing(outcomes):
                _write(folder, tree, baseline, *_collect(outcomes, settings, progress))
        (folder / _JOURNAL).unlink(missing_ok=True)
        stored = read_versioned(folder / _REPORT, BUGS_FORMAT)
    del stored["format"]
    return BugsReport(**stored, out=str(folder))


def _own_names(tree: Tree, paths: Sequence[str]) -> frozenset[str]:
    return frozenset(each.node.name for path in paths for each in outline(tree[path].text))


def _remembered(journal: Journal, trials: Trials, mutation: Mutation) -> Outcome:
    if (key := digest(mutation)) not in journal.entries:
        journal.add(key, trials.outcome(mutation))
    outcome: Outcome = journal.entries[key]
    return outcome


def _collect(
    outcomes: Iterator[tuple[Mutation, Outcome]], settings: dict[str, Any], progress: bool
) -> tuple[list[dict[str, Any]], Counter[str]]:
    records: list[dict[str, Any]] = []
    reasons: Counter[str] = Counter()
    name = settings["name"]
    with Progress("tasks", settings["tasks"], enabled=progress) as bar:
        for mutation, outcome in outcomes:
            if "rejected" in outcome:
                reasons[outcome["rejected"]] += 1
                continue
            labels = {
                "instance_id": f"{name}.{digest(outcome['patch'])[:10]}",
                "repo": name,
                "split": settings["split"] or split_by_content([name, mutation.path, mutation.function]),
                "function": mutation.function,
                "kind": mutation.kind,
            }
            records.append(labels | outcome | {key: settings[key] for key in ("test_cmd", "test_seconds")})
            bar.advance(f"{reasons.total()} rejected")
            if len(records) == settings["tasks"]:
                break
    return records, reasons


def _write(
    folder: Path, tree: Tree, baseline: Baseline, records: list[dict[str, Any]], reasons: Counter[str]
) -> None:
    """The tasks come last: a folder that has them is finished."""
    with atomic_file(folder / ARCHIVE) as file:
        file.write(pack(tree))
    report = {
        "tasks": len(records),
        "test_tasks": sum(record["split"] == "test" for record in records),
        "rejected": reasons.total(),
        "reasons": dict(reasons.most_common()),
        "kinds": dict(Counter(record["kind"] for record in records).most_common()),
        "tests": len(baseline.passing),
        "flaky_tests": baseline.flaky,
    }
    write_json(folder / _REPORT, {"format": BUGS_FORMAT, **report})
    with atomic_file(folder / TASKS) as file:
        file.writelines(map(json_line, records))
