"""Runs every check on one environment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gym_agents.benchmarks.checks import forks, interface, repeatability, rewards, splits
from gym_agents.benchmarks.checks.subject import Failure, NotPromised, Subject
from gym_agents.core.errors import InputError, describe_error, require_count
from gym_agents.core.progress import Progress
from gym_agents.core.registry import failures_explained

CHECKS: dict[str, Callable[[Subject], str]] = {
    "farama": interface.check_farama,
    "info": interface.check_info,
    "repeats": repeatability.check_repeats,
    "interleaving": repeatability.check_interleaving,
    "threads": repeatability.check_threads,
    "hash_seed": repeatability.check_hash_seed,
    "forks_equal": forks.check_forks_equal,
    "forks_independent": forks.check_forks_independent,
    "oracle": rewards.check_oracle,
    "noop": rewards.check_noop,
    "random": rewards.check_random,
    "junk": interface.check_junk,
    "splits": splits.check_splits,
}


@dataclass(frozen=True, slots=True)
class CheckResult:
    name: str
    status: Literal["passed", "failed", "not promised"]
    detail: str


@dataclass(frozen=True, slots=True)
class CheckReport:
    ok: bool
    checks: list[CheckResult]


def check(
    env: str, *, options: Mapping[str, Any] | None = None, tasks: int | None = None, progress: bool = False
) -> CheckReport:
    """Check the first `tasks` tasks of each split: by default all of a finite set, or 100 generated ones."""
    subject = make_subject(env, options or {}, tasks)
    results = []
    with Progress("checks", len(CHECKS), enabled=progress) as bar:
        for name in CHECKS:
            results.append(run_check(name, subject))
            bar.advance()
    return CheckReport(all(result.status != "failed" for result in results), results)


def make_subject(env: str, options: Mapping[str, Any], tasks: int | None) -> Subject:
    """Make the environment once, so that a wrong id or option is bad input and not a failed check."""
    if tasks is not None:
        require_count("tasks", tasks)
    others = {name: value for name, value in options.items() if name != "split"}
    subject = Subject(env, others, (options.get("split", "train"),), tasks)
    with failures_explained(env), subject.open() as match:
        if "split" in options or not match.declared("has_splits", False):
            return subject
    try:
        with subject.open("test"):
            return Subject(env, others, ("train", "test"), tasks)
    except InputError:
        # The check of splits reports this.
        return subject


def run_check(name: str, subject: Subject) -> CheckResult:
    try:
        return CheckResult(name, "passed", CHECKS[name](subject))
    except NotPromised as reason:
        return CheckResult(name, "not promised", str(reason))
    except Failure as failure:
        return CheckResult(name, "failed", str(failure))
    except Exception as error:
        return CheckResult(name, "failed", describe_error(error))
