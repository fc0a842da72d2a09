"""One task, read from a record of SWE-bench, SWE-smith, SWE-rebench V2 or `synth bugs`."""

import json
import re
import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from gym_agents.core.decimals import read_number
from gym_agents.core.records import Record
from gym_agents.repos.runtime import Image
from gym_agents.repos.testing import IN_OUTPUT, Suite

_MARKED = re.compile(r">>>>> Start Test Output'?\n(.*?)\n[^\n]*>>>>> End Test Output", re.DOTALL)
_DJANGO = "PYTHONIOENCODING=utf8 python tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1"


@dataclass(frozen=True, slots=True)
class Instance:
    id: str
    repo: str
    issue: str
    patch: str
    adds_bug: bool
    """Whether the patch puts the bug in, as in SWE-smith, or is the fix."""
    test_patch: str
    fail_to_pass: tuple[str, ...]
    pass_to_pass: tuple[str, ...]
    suite: Suite
    image: Image
    commit: str = ""
    repository: Path | None = None
    """A local copy, which is used in place of the image."""


def instance_of(record: Record, folder: Path) -> Instance:
    """A `repository` field counts from `folder`."""
    if record.delimiter:
        raise record.error("a CSV file does not keep the spaces of a patch. Save the instances as JSONL.")
    name, repo = record.text("instance_id"), record.text("repo", default="")
    patch, test_patch = _patch(record, "patch"), _patch(record, "test_patch")
    if not patch:
        raise record.missing("patch")
    adds_bug = record.get("test_patch") is None
    if adds_bug and record.get("base_commit") and not record.get("image_name"):
        # Taken for SWE-smith, a SWE-bench record would begin with its fix in place.
        raise record.missing("test_patch")
    fail_to_pass = _ids(record, "fail_to_pass")
    if not fail_to_pass:
        raise record.error("FAIL_TO_PASS names no test, so doing nothing would be paid.")
    listed = (fail_to_pass, _ids(record, "pass_to_pass"))
    local = record.text("repository", default="")
    return Instance(
        name,
        repo,
        record.text("problem_statement", default=""),
        patch,
        adds_bug,
        test_patch,
        *listed,
        _timed(record, _suite(record, repo, test_patch, [*listed[0], *listed[1]])),
        _image(record, name, repo),
        "" if adds_bug else record.text("base_commit", default=""),
        folder / Path(local).expanduser() if local else None,
    )


def _patch(record: Record, name: str) -> str:
    """A patch keeps its last spaces, which may be a line of context."""
    value = record.get(name) or ""
    if not isinstance(value, str):
        raise record.error(f"the field {name!r} must hold a diff, not {value!r:.60}.")
    return value


def _ids(record: Record, name: str) -> tuple[str, ...]:
    value = record.get(name)
    if value is None:
        raise record.missing(name.upper())
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            value = None
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise record.error(f"{name.upper()} must be a list of test ids, or such a list as JSON text.")
    # The instances of one repository list the same tests over and over.
    return tuple(map(sys.intern, dict.fromkeys(value)))


def _image(record: Record, name: str, repo: str) -> Image:
    default = f"swebench/sweb.eval.x86_64.{name.lower().replace('__', '_1776_')}:latest"
    is_rebench_v2 = record.get("install_config") and record.get("language")
    workdir = f"/{repo.rpartition('/')[2]}" if is_rebench_v2 else "/testbed"
    return Image(
        record.text("image", "image_name", "docker_image", default="") or default,
        record.text("workdir", default="") or workdir,
    )


def _timed(record: Record, suite: Suite) -> Suite:
    if not (written := record.text("test_seconds", default="")):
        return suite
    seconds = read_number(".", written)
    if seconds is None or not 0 < seconds < 10**6:
        raise record.error(f"test_seconds must be a number above 0 and under a million, not {written!r:.40}.")
    return replace(suite, seconds=float(seconds))


def _suite(record: Record, repo: str, test_patch: str, listed: list[str]) -> Suite:
    """Take the record's own command. Without one, run the files that its tests are in."""
    junit_xml = record.text("junit_xml", default="")
    if not junit_xml and record.get("install_config.log_parser") == "parse_log_junit":
        junit_xml = IN_OUTPUT
    given = record.get("test_cmd", "install_config.test_cmd") or []
    lines = given if isinstance(given, list) else [given]
    own = Suite("\n".join(record.as_text(line, "test_cmd") for line in lines), junit_xml)
    if not own.command and (marked := _MARKED.search(record.text("eval_script", default=""))):
        own = Suite(marked[1], junit_xml)
    if own.command and own.is_readable:
        return own
    if repo == "django/django":
        modules = re.findall(r"^diff --git a/\S+ b/tests/(\S+)\.py\r?$", test_patch, re.MULTILINE)
        return Suite(f"{_DJANGO} {shlex.join(module.replace('/', '.') for module in modules)}")
    files = sorted(
        {each.partition("::")[0] for each in listed if re.match(r"[^\s:]+\.(py|rst|txt|md)::", each)}
    )
    return Suite(f"pytest {shlex.join(files)}") if files else own
