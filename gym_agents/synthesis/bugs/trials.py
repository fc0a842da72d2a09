"""Tries mutations against a project's tests, each run in a fresh sandbox."""

import time
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.repos.outline import parse
from gym_agents.repos.patches import write_patch
from gym_agents.repos.protection import Protection
from gym_agents.repos.results import Results
from gym_agents.repos.runtime import Runtime
from gym_agents.repos.testing import Suite, run_tests
from gym_agents.repos.tree import File, Tree
from gym_agents.synthesis.bugs.issues import gives_away, issues_for, steady
from gym_agents.synthesis.bugs.mutations import Mutation

_MIN_PATIENCE_SECONDS = 5.0
_SLOWDOWN_ALLOWED = 10


@dataclass(frozen=True, slots=True)
class Baseline:
    """How the tests fare with no bug."""

    passing: list[str]
    flaky: list[str]
    seconds: float


def guess_command(runtime: Runtime, tree: Tree) -> str:
    with closing(runtime.open_bare()) as sandbox:
        if sandbox.run(f"{runtime.activation}\npython -c 'import pytest'").status == 0:
            # A project's own options often ask for coverage, or stop at the first failure.
            return "pytest -p no:cacheprovider -o addopts="
    for folder in ("tests", "test"):
        if f"{folder}/__init__.py" not in tree and any(path.startswith(f"{folder}/") for path in tree):
            return f"python -m unittest discover -s {folder}"
    return "python -m unittest discover"


def measure_baseline(runtime: Runtime, tree: Tree, suite: Suite, runs: int) -> Baseline:
    passes, started = [], time.monotonic()
    for _ in range(runs):
        results = run_tests(runtime, tree, suite)
        passes.append(_passed(results))
        if not passes[0]:
            raise InputError(
                f"No test passes with `{suite.command}`. The sandbox has no network: give the project's "
                f"dependencies with --venv, or try another --test-cmd. {results.ending}"
            )
    always, protection = set.intersection(*passes), Protection(tree)
    # A doctest in the source could be rewritten by the agent.
    passing = [
        name for name in sorted(always) if "::" not in name or protection.is_test(name.partition("::")[0])
    ]
    return Baseline(passing, sorted(set.union(*passes) - always), (time.monotonic() - started) / runs)


def _passed(results: Results) -> set[str]:
    return {name for name, case in results.cases.items() if case.outcome == "passed"}


@dataclass(frozen=True, slots=True)
class Trials:
    runtime: Runtime
    tree: Tree
    suite: Suite
    baseline: Baseline
    own_names: frozenset[str]
    runs: int
    min_failing: int

    def outcome(self, mutation: Mutation) -> dict[str, Any]:
        """Give the fields of a task, or `rejected` with the reason."""
        original = self.tree[mutation.path]
        mutant = File(mutation.applied_to(original.content), original.mode)
        if mutant == original or not parse(mutant.text):
            return {"rejected": "is no valid change"}
        patience = max(_MIN_PATIENCE_SECONDS, _SLOWDOWN_ALLOWED * self.baseline.seconds)
        suite, tree = (
            replace(self.suite, seconds=min(self.suite.seconds, patience)),
            {**self.tree, mutation.path: mutant},
        )
        runs: list[Results] = []
        for _ in range(self.runs):
            runs.append(run_tests(self.runtime, tree, suite))
            if reason := self._fault(runs[-1], runs[0]):
                return {"rejected": reason}
        failing, patch = self._failing(runs[0]), write_patch(self.tree, {mutation.path: mutant})
        failures = [
            runs[0].cases[name]
            for name in failing
            if len({steady(run.cases[name].message) for run in runs}) == 1
        ]
        issues = issues_for(self.tree, failures, self.own_names, len(failing))
        issue = next((each for each in issues if not gives_away(each, patch)), None)
        if issue is None:
            return {"rejected": "its issue would give away the fix" if issues else "has no symptom to show"}
        passing = sorted(set(self.baseline.passing).difference(failing))
        return {"problem_statement": issue, "patch": patch, "FAIL_TO_PASS": failing, "PASS_TO_PASS": passing}

    def _failing(self, results: Results) -> list[str]:
        return sorted(set(self.baseline.passing) - _passed(results))

    def _fault(self, results: Results, first: Results) -> str | None:
        failing = self._failing(results)
        if results.timed_out:
            return "hangs the tests"
        if failing != self._failing(first):
            return "does not break the same tests every time"
        if len(failing) < self.min_failing:
            return "breaks too few tests" if failing else "breaks no test"
        if any(name not in results.cases for name in failing):
            return "stops tests from running"
        return "breaks most tests" if len(failing) > max(1, len(self.baseline.passing) / 2) else None
