"""Grades a patch: in a fresh sandbox, with the tests restored, and by an explicit pass for each of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gym_agents.core.errors import InfrastructureError
from gym_agents.repos.patches import PatchError, apply_patch
from gym_agents.repos.problem import Problem
from gym_agents.repos.results import Results
from gym_agents.repos.runtime import Runtime
from gym_agents.repos.testing import run_tests
from gym_agents.repos.tree import EXECUTABLE, PLAIN, Changes, changed, folders_of

MAX_PATCH_CHARACTERS = 2**23

_GOOD = ("passed", "xfailed")
_WHOLE_UNITTEST_ID = re.compile(r"\w+ \([\w.]+\)")


@dataclass(frozen=True, slots=True)
class Verdict:
    failing: tuple[str, ...]
    """The listed tests that did not pass."""
    ignored: tuple[str, ...] = ()
    """The protected files that the patch tried to change."""
    excused: tuple[str, ...] = ()
    """The tests of `PASS_TO_PASS` that the reference fix does not pass here either."""
    fault: str = ""
    """Why no result of the tests could be used."""

    @property
    def resolved(self) -> bool:
        return not self.failing


@dataclass(eq=False)
class Grader:
    problem: Problem
    runtime: Runtime
    runs: int = 1
    """How many times a patch must pass, each in a new sandbox."""
    _reference: Results | None = field(default=None, init=False)
    """A run of the reference fix. One is made only when a patch's own results leave a doubt."""
    _shows_the_bug: bool = field(default=False, init=False)
    """Whether the repository has been seen to fail with no change."""

    def grade(self, patch: str) -> Verdict:
        """A failure is the patch's only if the reference fix passes here. Otherwise this raises."""
        try:
            if len(patch) > MAX_PATCH_CHARACTERS:
                raise PatchError("it is too large")
            changes = apply_patch(self.problem.start, patch)
        except PatchError as error:
            return Verdict(self._listed, fault=f"The patch cannot be applied: {error}.")
        allowed = self._allowed(changes)
        ignored = tuple(path for path in changes if path not in allowed)
        for _ in range(self.runs):
            results = self._run_patch(allowed)
            if allowed == self.problem.fix and self._reference is None and not self._unfixed(results):
                self._reference = results
            verdict = self._judge(results, ignored)
            if not verdict.resolved:
                self._shows_the_bug |= not allowed
                return verdict
        if allowed != self.problem.fix:
            self._require_the_bug()
        return verdict

    @property
    def _listed(self) -> tuple[str, ...]:
        return self.problem.instance.fail_to_pass + self.problem.instance.pass_to_pass

    def _allowed(self, changes: Changes) -> Changes:
        """Leave out protected files, links, and files in a folder's place or under another file."""
        kept = {
            path: file
            for path, file in changes.items()
            if not self.problem.protects(path)
            and (file is None or file.mode in (PLAIN, EXECUTABLE) or file == self.problem.fix.get(path))
        }
        tree = changed(self.problem.start, {**kept, **self.problem.tests})
        folders = {folder for path in tree for folder in folders_of(path)}
        return {
            path: file
            for path, file in kept.items()
            if file is None or not (path in folders or any(each in tree for each in folders_of(path)))
        }

    def _run(self, changes: Changes) -> Results:
        tree = changed(self.problem.start, {**changes, **self.problem.tests})
        return run_tests(self.runtime, tree, self.problem.instance.suite)

    def _run_patch(self, changes: Changes) -> Results:
        """A patch that kills its sandbox twice, around a good run of the reference, has itself to blame."""
        try:
            return self._run(changes)
        except InfrastructureError:
            self._run_reference()
        try:
            return self._run(changes)
        except InfrastructureError:
            self._run_reference()
            return Results()

    def _require_the_bug(self) -> None:
        """With other packages or another version of the code, the tests may pass whatever the patch."""
        if not self._shows_the_bug and self._judge(self._run_patch({}), ()).resolved:
            raise InfrastructureError(
                f"{self.problem.instance.id} cannot be graded here: its tests pass with no change. "
                "Check the version of the repository and of the packages (venv=)."
            )
        self._shows_the_bug = True

    def _unfixed(self, results: Results) -> list[str]:
        return [each for each in self.problem.instance.fail_to_pass if not _good_cases(results, each)]

    def _run_reference(self) -> Results:
        results, instance = self._run(self.problem.fix), self.problem.instance
        if failing := self._unfixed(results):
            raise InfrastructureError(
                f"{instance.id} cannot be graded here: its reference fix does not pass {failing[0]}. "
                f"Check the test command and the packages (venv=). {results.ending}"
            )
        return results

    def _judge(self, results: Results, ignored: tuple[str, ...]) -> Verdict:
        if not results.replaced and all(_surely_passed(results, each) for each in self._listed):
            return Verdict((), ignored)
        reference = self._reference = self._reference or self._run_reference()
        if replaced := sorted(results.replaced - reference.replaced):
            return Verdict(
                self._listed, ignored, fault=f"The code replaced {replaced[0]} while the tests ran."
            )
        excused = tuple(each for each in self._listed if not _good_cases(reference, each))
        failing = tuple(each for each in self._listed if not _as_good(results, reference, each))
        fault = "" if results.cases else "The tests ended without results."
        return Verdict(
            failing, ignored, excused, "The tests ran out of time." if results.timed_out else fault
        )


def _surely_passed(results: Results, listed: str) -> bool:
    """An id that tests may share proves nothing alone, since the run may have ended between them."""
    is_whole = listed in results.cases or _WHOLE_UNITTEST_ID.fullmatch(listed)
    return bool(is_whole) and {case.outcome for case in results.named(listed)} == {"passed"}


def _good_cases(results: Results, listed: str) -> Sequence[str]:
    return [case.name for case in results.named(listed) if case.outcome in _GOOD]


def _as_good(results: Results, reference: Results, listed: str) -> bool:
    """An expected failure counts only where the reference has one too, since code can declare its own."""
    return all(
        name in results.cases and results.cases[name].outcome in ("passed", reference.cases[name].outcome)
        for name in _good_cases(reference, listed)
    )
