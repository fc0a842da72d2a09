"""Runs a repository's tests in a sandbox of their own."""

import functools
import re
import secrets
import shlex
from contextlib import closing
from dataclasses import dataclass
from importlib import resources

from gym_agents.repos.protection import Protection
from gym_agents.repos.results import Results, read_junit, read_reports, worst_of
from gym_agents.repos.runtime import SETUP_SECONDS, Runtime
from gym_agents.repos.tree import File, Tree
from gym_agents.sandbox import Sandbox

IN_OUTPUT = "-"
"""As `junit_xml`: the command prints the XML."""

_FOLDER = "/tmp/grading"
_MAX_REPORT_BYTES = 2**26
# Functions come before any PATH that the command sets, and the tests' own children do not inherit them.
# The key is in no file, variable or argument of the tests' process.
_THROUGH_THE_LAUNCHER = """\
__launch() {{
  local python; python=$(type -P "$1" || type -P python3); shift
  local flags=()
  while [[ $1 == -[WXbBdOqsuv]* ]]; do
    if [[ $1 == -[WX] ]]; then flags+=("$1"); shift; fi
    flags+=("$1"); shift
  done
  if [[ $1 == -m || $1 == *.py ]]; then
    PYTHONPATH= "$python" "${{flags[@]}}" {folder}/launcher.py {folder}/report "$PYTHONPATH" "$@" 9<<<{key}
  else "$python" "${{flags[@]}}" "$@"; fi
}}
python() {{ __launch python "$@"; }}
python3() {{ __launch python3 "$@"; }}
pytest() {{ __launch python -m pytest "$@"; }}
py.test() {{ pytest "$@"; }}
"""
_SCRIPT = re.compile(r"(^|[;&|(\n])(\s*(?:\w+=\S*\s+)*)(\./\S+\.py)\b")
_STARTS_PYTHON = re.compile(r"(^|[;&|(\n])\s*(\w+=\S*\s+)*(python3?|pytest|py\.test|\./\S+\.py)(\s|$)")


@dataclass(frozen=True, slots=True)
class Suite:
    """How to run some tests."""

    command: str
    junit_xml: str = ""
    """A pattern for the result files. Without one, the command must start `python` or `pytest`."""
    seconds: float = 1800

    @property
    def is_readable(self) -> bool:
        return bool(self.junit_xml or _STARTS_PYTHON.search(self.command))


def run_tests(runtime: Runtime, tree: Tree, suite: Suite) -> Results:
    """The exit status and what is printed count for nothing, unless the suite prints its XML."""
    key = secrets.token_hex(16)
    with closing(runtime.open(tree)) as sandbox:
        sandbox.write(f"{_FOLDER}/launcher.py", _launcher())
        before = _stamps(sandbox)
        ran = sandbox.run(f"{runtime.activation}\n{_script(suite, key)}", seconds=suite.seconds)
        if ran.status is None:
            return Results(output=ran.output, timed_out=True)
        try:
            report = sandbox.read(f"{_FOLDER}/report", max_bytes=_MAX_REPORT_BYTES)
        except OSError:
            report = b""
        rewritten = _tests_among(before - _stamps(sandbox), tree)
    if suite.junit_xml:
        text = report.decode(errors="replace")
        return Results(worst_of(read_junit(text)), rewritten, ran.output or text[-2000:])
    cases, replaced = read_reports(report, key)
    return Results(worst_of(cases), replaced | rewritten, ran.output)


def _stamps(sandbox: Sandbox) -> set[str]:
    """Give each file's inode, change time and path. Only the kernel can set the first two."""
    listing = f"/tmp/{secrets.token_hex(8)}"
    sandbox.run_apart(f"find . -type f -printf '%i %C@ %P\\0' >{listing}", seconds=SETUP_SECONDS)
    try:
        return set(File(sandbox.read(listing, max_bytes=_MAX_REPORT_BYTES)).text.split("\0"))
    except OSError:
        return set()


def _tests_among(stamps: set[str], tree: Tree) -> frozenset[str]:
    """Code that one test imports could rewrite the next, or move another into its place."""
    paths = tree.keys() & {stamp.split(" ", 2)[-1] for stamp in stamps}
    return frozenset(filter(Protection(tree).is_test, paths)) if paths else frozenset()


def _script(suite: Suite, key: str) -> str:
    if suite.junit_xml == IN_OUTPUT:
        return f"(eval {shlex.quote(suite.command)}) >{_FOLDER}/report 2>&1"
    if suite.junit_xml:
        # Results that are there before the tests run were planted.
        return (
            f"shopt -s globstar; IFS=; pattern={shlex.quote(suite.junit_xml)}; rm -f -- $pattern\n"
            f"(shopt -u globstar; unset IFS; eval {shlex.quote(suite.command)})\n"
            f"cat -- $pattern >{_FOLDER}/report"
        )
    command = _SCRIPT.sub(r"\1\2python \3", suite.command)
    return f"{_THROUGH_THE_LAUNCHER.format(folder=_FOLDER, key=key)}(eval {shlex.quote(command)})"


@functools.cache
def _launcher() -> bytes:
    return (resources.files("gym_agents.repos") / "launcher.py").read_bytes()
