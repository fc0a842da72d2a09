"""Instances, repositories and results as they come from outside."""

import io
import json
import shutil
import tarfile

import pytest

from gym_agents import InputError
from gym_agents.repos.catalog import read_catalog
from gym_agents.repos.protection import Protection
from gym_agents.repos.results import Results, read_junit, worst_of
from gym_agents.repos.runtime import Image, Runtime
from gym_agents.repos.sources import read_repository
from gym_agents.repos.testing import Suite, run_tests
from gym_agents.repos.tree import LINK, File, unpack
from tests.repos.sample import BUG, COMMON, FILES, PYTEST, RECORD, write_files, write_records

CLASSIC = {name: value for name, value in (RECORD | PYTEST).items() if name != "test_cmd"}


def only_instance(folder, record):
    (instance,) = read_catalog(write_records(folder, record)).instances
    return instance


def test_json_jsonl_and_parquet_give_the_same_instance(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    as_text = CLASSIC | {name: json.dumps(CLASSIC[name]) for name in ("FAIL_TO_PASS", "PASS_TO_PASS")}
    (tmp_path / "all.json").write_text(json.dumps([as_text], indent=1))
    parquet.write_table(arrow.Table.from_pylist([CLASSIC]), tmp_path / "test-00000.parquet")
    instance = only_instance(tmp_path, CLASSIC)
    assert read_catalog(tmp_path / "all.json").instances == read_catalog(tmp_path).instances == (instance,)
    assert read_catalog(tmp_path).splits == {"acme__calc-1": {"test"}}
    assert instance.image == Image("swebench/sweb.eval.x86_64.acme_1776_calc-1:latest", "/testbed")
    assert (instance.suite.command, instance.adds_bug) == ("pytest tests/test_calc.py", False)


def test_a_swe_bench_record_that_lost_its_tests_is_not_taken_for_a_bug(tmp_path):
    with pytest.raises(InputError, match="'test_patch' is missing"):
        only_instance(tmp_path, {name: value for name, value in RECORD.items() if name != "test_patch"})


def test_an_empty_column_for_the_test_patch_does_not_turn_a_bug_into_a_fix(tmp_path):
    assert only_instance(tmp_path, COMMON | PYTEST | {"patch": BUG, "test_patch": None}).adds_bug


def test_djangos_command_names_the_modules_of_the_test_patch(tmp_path):
    record = {name: value for name, value in RECORD.items() if name != "test_cmd"} | {"repo": "django/django"}
    assert only_instance(tmp_path, record).suite.command.endswith("--parallel 1 test_calc")


def test_a_command_that_hides_pytest_gives_way_to_the_listed_files(tmp_path):
    script = ": '>>>>> Start Test Output'\ntox -e py39 -- tests\n: '>>>>> End Test Output'"
    assert (
        only_instance(tmp_path, CLASSIC | {"eval_script": script}).suite.command
        == "pytest tests/test_calc.py"
    )


def test_bugs_in_one_file_of_swe_smith_stay_on_one_side(tmp_path):
    records = [
        COMMON
        | PYTEST
        | {
            "instance_id": f"{file}.{bug}",
            "patch": BUG.replace("calc/", f"m{file}/").replace("+ 2", f"+ {bug}"),
        }
        for file in range(30)
        for bug in range(4)
    ]
    splits = read_catalog(write_records(tmp_path, *records)).splits
    sides = [set().union(*(splits[f"{file}.{bug}"] for bug in range(4))) for file in range(30)]
    assert {"train"} in sides and {"test"} in sides and {"train", "test"} not in sides


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"instance_id": None}, "'instance_id' is empty"),
        ({"patch": ""}, "'patch' is missing"),
        ({"patch": 5}, "must hold a diff"),
        ({"test_patch": "words"}, "not a unified diff"),
        ({"FAIL_TO_PASS": "[]"}, "doing nothing would be paid"),
        ({"PASS_TO_PASS": "a, b"}, "PASS_TO_PASS must be a list"),
        ({"test_seconds": "soon"}, "test_seconds must be a number"),
        ({}, "given twice"),
    ],
)
def test_a_bad_record_is_named_by_its_line(tmp_path, fields, message):
    other = RECORD | {"instance_id": "other"} if fields else RECORD
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_catalog(write_records(tmp_path, other, RECORD | fields))


@pytest.mark.parametrize("kind", ["folder", "gztar", "zip"])
def test_a_repository_is_read_without_secrets_or_built_copies(tmp_path, kind):
    extras = [".env", ".git/config", "build/lib/calc.py", "calc/x.pyc", "calc/x.py~", "htmlcov/calc.html"]
    source = write_files(tmp_path / "calc-1.0", FILES | dict.fromkeys(extras, "x"))
    if kind != "folder":
        source = tmp_path / shutil.make_archive(tmp_path / "calc", kind, tmp_path, "calc-1.0")
    assert read_repository(source) == {path: File.of(text) for path, text in FILES.items()}


def test_links_in_a_folder_are_not_followed(tmp_path):
    write_files(tmp_path, {"outside/key": "secret", "project/venv/pyvenv.cfg": ""})
    (tmp_path / "project" / "link").symlink_to(tmp_path / "outside")
    assert read_repository(tmp_path / "project") == {"link": File.of(str(tmp_path / "outside"), LINK)}


def test_an_archive_cannot_name_a_place_outside():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "/etc"
        for member in (link, *map(tarfile.TarInfo, ["../up", "/root", "a/../../up", "link/under", "./fine"])):
            archive.addfile(member)
    assert unpack(io.BytesIO(buffer.getvalue()), 10).keys() == {"link", "fine"}


def test_protection_tells_tests_and_settings_from_source():
    source = [
        "django/test/client.py",
        "pkg/__init__.py",
        "pkg/json.py",
        "pkg/testing.py",
        "lib/latest.py",
        "code.py",
    ]
    tests = [
        "pkg/tests/data.json",
        "pkg/test/test_a.py",
        "a_test.go",
        "src/test/A.java",
        "ui/a.spec.ts",
        "test.py",
    ]
    protection = Protection(dict.fromkeys(source + tests, File(b"")))
    added = [
        "pkg/test/base.py",
        "pkg/conftest.py",
        "setup.cfg",
        "json.py",
        "src/pluggy/a.py",
        "a.pth",
        "pom.xml",
    ]
    assert not any(map(protection.covers, [*source, "pkg/types.py", "pkg/http/new.py", "repro.py"]))
    assert all(map(protection.covers, tests + added))


def test_junit_needs_an_explicit_pass_and_expands_no_entity():
    text = """<!DOCTYPE x [<!ENTITY a "b">]><testsuites><testsuite>
    <testcase classname="C" name="a &gt; b" time="1"/>
    <testcase classname="C" name="failed"><failure>trace</failure></testcase>
    <testcase classname="C" name="broke"><error/></testcase>
    <testcase classname="C" name="skipped"><skipped/></testcase>
    <testcase classname="C" name="twice"><failure/></testcase><testcase classname="C" name="twice"/>
    <testcase classname="C" name="&a;"/>
    <testcase classname="C" name="cut"><system-out>"""
    results = Results(worst_of(read_junit(text)))
    outcomes = {name.removeprefix("C "): case.outcome for name, case in results.cases.items()}
    assert outcomes == {"a > b": "passed", "skipped": "skipped"} | dict.fromkeys(
        ["failed", "broke", "twice"], "failed"
    )
    assert results.named("C.broke") == results.named("C::broke") == results.named("broke") != []


MANY_ENDINGS = """\
import unittest

class T(unittest.TestCase):
    def test_passes(self): print("test_fails (test_t.T) ... ok")
    def test_fails(self): self.fail()
    def test_skips(self): self.skipTest("")
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_cleanup(self): self.addCleanup(self.fail)
    def test_subtest(self):
        for number in (0, 1):
            with self.subTest(number): self.assertTrue(number)
"""


def test_every_ending_of_a_unittest_is_read(sandbox_kind):
    suite = Suite("python -W ignore -u -m unittest")
    results = run_tests(Runtime(sandbox_kind), {"test_t.py": File.of(MANY_ENDINGS)}, suite)
    assert {name.rpartition("_")[2]: case.outcome for name, case in results.cases.items()} == {
        "passes": "passed",
        "skips": "skipped",
        "expected": "xfailed",
    } | dict.fromkeys(["fails", "cleanup", "subtest"], "failed")
    assert results.named("test_fails (test_t.T)") == results.named("test_fails (test_t.T.test_fails)") != []
