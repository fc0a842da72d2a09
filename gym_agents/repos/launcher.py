"""Runs in the sandbox in place of `python`, and reports what pytest or unittest found.

It is started before any code of the repository, reads a key from descriptor 9, and signs its report with it.
So neither what the tests print nor a file that they write can pass for a result. `PYTHONPATH` comes as an
argument, because Python tries to import optional modules as it starts, and a patch could supply one.
It keeps to Python 3.6 and the standard library, because it runs on the repository's own interpreter.
"""

import hashlib
import hmac
import importlib
import json
import os
import runpy
import sys
import traceback
import unittest

_RANKS = ["passed", "xfailed", "skipped", "failed"]
_UNITTEST_OUTCOMES = {
    "addSuccess": "passed",
    "addExpectedFailure": "xfailed",
    "addSkip": "skipped",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
}
_WATCHED = ["unittest", "unittest.case", "unittest.suite", "unittest.result", "unittest.runner"]
_WATCHED_IN_PYTEST = [
    "pytest",
    "_pytest.runner",
    "_pytest.reports",
    "_pytest.python",
    "_pytest.python_api",
    "_pytest.unittest",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Recorder:
    """Keeps the worst outcome of each test. It is also a pytest plugin."""

    def __init__(self) -> None:
        self.cases: dict[str, dict[str, Any]] = {}
        self._watched: dict[str, tuple[Any, str, Any]] = {}

    def note(self, name: str, outcome: str, **details: "Any") -> None:
        earlier = self.cases.get(name)
        if earlier is None or _RANKS.index(outcome) > _RANKS.index(earlier["outcome"]):
            self.cases[name] = dict(details, name=name, outcome=outcome)

    def pytest_runtest_logreport(self, report: "Any") -> None:
        is_subtest = hasattr(report, "context")
        if not report.failed and (is_subtest or (report.passed and report.when != "call")):
            return
        outcome = "xfailed" if report.skipped and hasattr(report, "wasxfail") else report.outcome
        crash = getattr(report.longrepr, "reprcrash", None)
        if outcome in _RANKS:
            self.note(report.nodeid, outcome, message=getattr(crash, "message", "")[:2000])

    def pytest_exception_interact(self, call: "Any", report: "Any") -> None:
        if report.nodeid in self.cases:
            self.cases[report.nodeid].setdefault("frames", _frames(call.excinfo.tb))

    def listen_to_unittest(self) -> None:
        for method, outcome in _UNITTEST_OUTCOMES.items():
            self._listen(method, outcome)
        self._listen("addSubTest", "failed")

    def _listen(self, method: str, outcome: str) -> None:
        original = getattr(unittest.TestResult, method)

        def listener(result: "Any", test: "Any", *rest: "Any", **named: "Any") -> "Any":
            error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
            if method != "addSubTest" or error:
                details = {"description": test.shortDescription() or ""}
                if error and isinstance(error[1], BaseException):
                    message = "".join(traceback.format_exception_only(error[0], error[1])).strip()
                    details.update(message=message[:2000], frames=_frames(error[2]))
                self.note(test.id(), outcome, **details)
            return original(result, test, *rest, **named)

        setattr(unittest.TestResult, method, listener)

    def watch(self, modules: "list[str]") -> None:
        """Remember the runner's functions, classes and methods, to see later whether any was replaced."""
        for module in filter(None, map(sys.modules.get, modules)):
            classes = [each for each in vars(module).values() if isinstance(each, type)]
            owners: list[Any] = [module, *(each for each in classes if each.__module__ == module.__name__)]
            for owner in owners:
                for name, value in vars(owner).items():
                    if callable(value) or isinstance(value, (classmethod, staticmethod, property)):
                        self._watched[f"{owner.__name__}.{name}"] = (owner, name, _identity(value))

    def replaced(self) -> "list[str]":
        return sorted(
            label
            for label, (owner, name, before) in self._watched.items()
            if any(old is not new for old, new in zip(before, _identity(vars(owner).get(name))))
        )


def _identity(value: "Any") -> "tuple[Any, Any]":
    return value, getattr(value, "__code__", None)


def _frames(trace: "Any") -> "Any":
    return [[frame.f_code.co_filename, line] for frame, line in traceback.walk_tb(trace)][:60]


def _run(arguments: "list[str]", recorder: Recorder) -> None:
    if arguments[:2] in (["-m", "pytest"], ["-m", "py.test"]):
        del sys.path[0]
        recorder.watch(_WATCHED)
        pytest = importlib.import_module("pytest")
        recorder.watch(_WATCHED_IN_PYTEST)
        sys.path.insert(0, os.path.abspath(""))
        sys.argv = ["pytest", *arguments[2:]]
        sys.exit(pytest.main(arguments[2:], plugins=[recorder]))
    recorder.listen_to_unittest()
    recorder.watch(_WATCHED)
    if arguments[0] == "-m":
        sys.argv, sys.path[0] = arguments[1:], os.path.abspath("")
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        script = os.path.abspath(arguments[0])
        sys.argv, sys.path[0] = arguments, os.path.dirname(script)
        runpy.run_path(script, run_name="__main__")


def main() -> None:
    key, process = os.read(9, 256).strip(), os.getpid()
    os.close(9)
    recorder, destination, python_path = Recorder(), sys.argv[1], sys.argv[2]
    if python_path:
        os.environ["PYTHONPATH"] = python_path
        sys.path[1:1] = map(os.path.abspath, python_path.split(":"))
    try:
        _run(sys.argv[3:], recorder)
    finally:
        if os.getpid() == process:
            report = json.dumps({"cases": list(recorder.cases.values()), "replaced": recorder.replaced()})
            signature = hmac.new(key, report.encode(), hashlib.sha256).hexdigest()
            with open(destination, "a") as file:
                file.write(f"\n{signature} {report}\n")


if __name__ == "__main__":
    main()
