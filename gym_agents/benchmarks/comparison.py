"""Compares runs on the same tasks. Differences are paired, so that hard and easy tasks cancel out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Literal

from gym_agents.benchmarks.intervals import Sample, paired_interval
from gym_agents.benchmarks.pairing import RunResults, have_success, pair
from gym_agents.benchmarks.suites.folder import is_suite_run, runs_in, suite_settings
from gym_agents.core.errors import InputError


@dataclass(frozen=True, slots=True)
class Difference:
    """Two means over the tasks that are compared, and the second less the first."""

    baseline: float
    run: float
    difference: float
    interval: tuple[float, float]
    verdict: Literal["better", "worse", "within noise"]


@dataclass(frozen=True, slots=True)
class Flip:
    """A task whose rate of success changed."""

    seed: int
    task_id: str
    baseline: float
    run: float
    entry: str = ""


@dataclass(frozen=True, slots=True)
class Comparison:
    baseline: str
    run: str
    tasks: int
    success: Difference | None
    """There is none where an environment reports no success."""
    reward: Difference | None
    """A suite has none, since its entries' rewards are on different scales."""
    gained: list[Flip]
    lost: list[Flip]
    """Both have the largest changes first."""
    warnings: list[str]
    """All that makes the two less than alike: errors, missing tasks or entries, and other settings."""
    entries: dict[str, "Comparison"] = field(default_factory=dict)


def compare(
    baseline: str | os.PathLike[str], *runs: str | os.PathLike[str], shared_tasks: bool = False
) -> list[Comparison]:
    """Compare each run with the baseline. All are folders of `evaluate`, or all of `evaluate_suite`.

    Runs on different task sets are refused, unless `shared_tasks` asks for the tasks that they share.
    """
    if not runs:
        raise InputError("Name two or more runs. The first is the baseline.")
    first, *others = (Path(each).expanduser() for each in (baseline, *runs))
    return [_of_folders(first, each, shared_tasks) for each in others]


def _of_folders(baseline: Path, run: Path, shared_tasks: bool) -> Comparison:
    suites = [each for each in (baseline, run) if is_suite_run(each)]
    if len(suites) == 2:
        return _of_suites(baseline, run, shared_tasks)
    if suites:
        raise InputError(
            f"Only {suites[0]} is a suite's run. Name one of its entries, in {suites[0] / 'runs'}."
        )
    found = _of_runs(baseline, run, shared_tasks)
    if found is None:
        raise InputError(f"No task has a score in both {baseline} and {run}.")
    return found[0]


def _of_runs(baseline: Path, run: Path, shared_tasks: bool) -> tuple[Comparison, Sample] | None:
    first, second = RunResults(baseline, run), RunResults(run, baseline)
    seeds, warnings = pair(first, second, shared_tasks)
    if not seeds:
        return None
    pairs = [(first.tasks[seed], second.tasks[seed]) for seed in seeds]
    success = Sample.of([new.success - old.success for old, new in pairs])
    reward = Sample.of([new.reward - old.reward for old, new in pairs])
    span = max(first.most, second.most) - min(first.least, second.least)
    flips = [
        Flip(seed, new.id, old.success, new.success) for seed, (old, new) in zip(seeds, pairs, strict=True)
    ]
    is_judged = have_success(first, second)
    comparison = Comparison(
        str(baseline),
        str(run),
        len(seeds),
        _difference([(old.success, new.success) for old, new in pairs], success, 1.0) if is_judged else None,
        _difference([(old.reward, new.reward) for old, new in pairs], reward, span),
        *_gained_and_lost(flips if is_judged else []),
        warnings,
    )
    return comparison, success


def _of_suites(baseline: Path, run: Path, shared_tasks: bool) -> Comparison:
    names, other_names = (suite_settings(each)["entries"] for each in (baseline, run))
    if (odd := sorted({*names} ^ {*other_names})) and not shared_tasks:
        raise InputError(
            f"{baseline} and {run} did not play the same suite: only one has {', '.join(odd[:5])}. "
            "With --shared-tasks, only the entries that both have are compared."
        )
    first, second = runs_in(baseline), runs_in(run)
    entries, samples, left_out = {}, [], []
    for name in dict.fromkeys([*names, *other_names]):
        if name in first and name in second and (found := _of_runs(first[name], second[name], shared_tasks)):
            entries[name] = found[0]
            samples.append(found[1])
        else:
            left_out.append(name)
    if not entries:
        raise InputError(f"No task has a score in both {baseline} and {run}.")
    warnings = []
    if left_out:
        warnings.append(f"Entries with no task scored in both are left out: {', '.join(left_out)}.")
    concerned: dict[str, list[str]] = {}
    for name, each in entries.items():
        for warning in each.warnings:
            concerned.setdefault(warning, []).append(name)
    for warning, among in concerned.items():
        warnings.append(warning if len(among) == len(entries) else f"{', '.join(among)}: {warning}")
    means = [(each.success.baseline, each.success.run) for each in entries.values() if each.success]
    flips = [replace(flip, entry=name) for name, each in entries.items() for flip in each.gained + each.lost]
    return Comparison(
        str(baseline),
        str(run),
        sum(each.tasks for each in entries.values()),
        _difference(means, Sample.pooled(samples), 1.0) if len(means) == len(entries) else None,
        None,
        *_gained_and_lost(flips),
        warnings,
        entries,
    )


def _difference(pairs: Sequence[tuple[float, float]], changes: Sample, span: float) -> Difference:
    low, high = paired_interval(changes, span)
    before, after = (fmean(side) for side in zip(*pairs, strict=True))
    return Difference(
        before,
        after,
        changes.mean,
        (low, high),
        "better" if low > 0 else "worse" if high < 0 else "within noise",
    )


def _gained_and_lost(tasks: Sequence[Flip]) -> tuple[list[Flip], list[Flip]]:
    ordered = sorted(tasks, key=lambda each: -abs(each.run - each.baseline))
    gained = [each for each in ordered if each.run > each.baseline]
    return gained, [each for each in ordered if each.run < each.baseline]
