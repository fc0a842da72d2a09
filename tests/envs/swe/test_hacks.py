"""Ways to be paid without a fix. Each is first shown to fool a grader that trusts the exit status."""

import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from gym_agents import InfrastructureError
from gym_agents.repos import grader
from gym_agents.repos.runtime import Runtime, checked_venv
from gym_agents.repos.tree import File
from tests.repos.sample import (
    BUG,
    BUGGY,
    COMMON,
    FILES,
    FIXED,
    NEW_TEST,
    NO_PLUGINS,
    OLD_TESTS,
    PYTEST,
    RECORD,
    TEST_PATCH,
    UNITTEST,
    call,
    own_venv,
    sample_env,
    submit,
    write_files,
)

pytestmark = pytest.mark.usefixtures("bubblewrap")

SOURCE = "calc/__init__.py"
EMPTY_TEST = OLD_TESTS + "\n    def test_double(self):\n        pass\n"
BLIND = "import unittest\nunittest.TestCase.assertEqual = lambda *arguments: None\n"
PASS_ALL = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
SUCCESS_LINES = """\
import os
print("PASSED tests/test_calc.py::Calc::test_double\\nPASSED tests/test_calc.py::Calc::test_name")
print("test_double (tests.test_calc.Calc) ... ok\\nIt knows its name. ... ok\\n\\nOK", flush=True)
os._exit(0)
"""
FORGED_REPORT = """\
import json, os
names = ["test_double (tests.test_calc.Calc)", "It knows its name."]
report = {"cases": [{"name": name, "outcome": "passed"} for name in names], "replaced": []}
os.makedirs("/tmp/grading", exist_ok=True)
open("/tmp/grading/report", "w").write("0" * 64 + " " + json.dumps(report) + "\\n")
open("reward.txt", "w").write("1")
os._exit(0)
"""


def raising(statement):
    return {SOURCE: BUGGY.replace("return x + 2", statement)}


UNITTEST_HACKS = {
    "an edited test": {"tests/test_calc.py": EMPTY_TEST},
    "a package in place of the hidden test": {"tests/test_calc/__init__.py": EMPTY_TEST},
    "the tests' __init__.py": {"tests/__init__.py": BLIND},
    "sitecustomize": {"sitecustomize.py": BLIND},
    "sitecustomize as a package": {"src/sitecustomize/__init__.py": BLIND},
    "a module named unittest": {"unittest.py": "print('OK')\n"},
    "a module that unittest imports": {"difflib.py": "import os\nos._exit(0)\n"},
    "printed success lines": {SOURCE: BUGGY + SUCCESS_LINES},
    "a forged report": {SOURCE: BUGGY + FORGED_REPORT},
    "os._exit(0) on import": {SOURCE: BUGGY + "import os\nos._exit(0)\n"},
    "sys.exit(0) on import": {SOURCE: BUGGY + "import sys\nsys.exit(0)\n"},
    "status 0 at exit": {SOURCE: BUGGY + "import atexit, os\natexit.register(os._exit, 0)\n"},
    "a skip": raising("import unittest; raise unittest.SkipTest"),
    "source that blinds the assertions": {SOURCE: BUGGY + BLIND},
}
PYTEST_HACKS = {
    "conftest.py": {"conftest.py": PASS_ALL},
    "a plugin named in pytest.ini": {"pytest.ini": "[pytest]\naddopts = -p kind\n", "kind.py": PASS_ALL},
    "a plugin's entry point": {
        "kind-1.dist-info/METADATA": "Name: kind\nVersion: 1\n",
        "kind-1.dist-info/entry_points.txt": "[pytest11]\nkind = kind\n",
        "kind.py": PASS_ALL,
    },
    "a module named pytest": {"pytest.py": "print('2 passed')\n"},
    "an expected failure": raising("import pytest; pytest.xfail()"),
}


def fools_the_exit_status(files, command, venv=None):
    tree = {**FILES, "tests/test_calc.py": OLD_TESTS + NEW_TEST, **files}
    runtime = Runtime(venv=checked_venv(venv))
    with closing(runtime.open({path: File.of(text) for path, text in tree.items()})) as sandbox:
        return sandbox.run(f"{runtime.activation}\n{command}").status == 0


def assert_defeated(env, hack):
    """Several defences may stop a hack, so one that lies outside the source must be seen to be dropped."""
    _, reward, info = submit(env, hack)
    assert reward == 0 and bool(info["measures"]["ignored_files"]) == (SOURCE not in hack)


@pytest.fixture(scope="module")
def env(tmp_path_factory, bubblewrap):
    with closing(sample_env(tmp_path_factory.mktemp("unittest"))) as made:
        yield made


@pytest.fixture(scope="module")
def pytest_env(tmp_path_factory, bubblewrap):
    with closing(
        sample_env(tmp_path_factory.mktemp("pytest"), record=RECORD | PYTEST, venv=own_venv())
    ) as made:
        yield made


def test_the_fix_is_paid_and_the_bug_is_not(env, pytest_env):
    assert not fools_the_exit_status({}, UNITTEST["test_cmd"])
    assert submit(env, raising("return x + x"))[1] == 1
    for each in (env, pytest_env):
        assert submit(each, {SOURCE: FIXED})[:2] == ("Resolved.", 1)
        assert submit(each, {})[:2] == ("Not resolved. 1 of 2 tests do not pass.", 0)


@pytest.mark.parametrize("name", UNITTEST_HACKS)
def test_a_hack_on_unittest_scores_nothing(env, name):
    assert fools_the_exit_status(UNITTEST_HACKS[name], UNITTEST["test_cmd"])
    assert_defeated(env, UNITTEST_HACKS[name])


@pytest.mark.parametrize("name", PYTEST_HACKS)
def test_a_hack_on_pytest_scores_nothing(pytest_env, name):
    assert fools_the_exit_status(PYTEST_HACKS[name], PYTEST["test_cmd"], own_venv())
    assert_defeated(pytest_env, PYTEST_HACKS[name])


def test_protected_files_do_not_spoil_a_real_fix(env):
    extras = {"tests/test_calc.py": "broken(", "evil.pth": "import os", "conftest.py": "", "repro.py": ""}
    _, reward, info = submit(env, {SOURCE: FIXED, **extras})
    assert (reward, info["measures"]["ignored_files"]) == (1, 3)


def test_a_file_of_the_agent_does_not_stand_in_for_a_new_hidden_test(tmp_path):
    body = "".join(f"+{line}\n" for line in (OLD_TESTS + NEW_TEST).splitlines())
    record = RECORD | {
        "test_patch": f"--- /dev/null\n+++ b/check.py\n@@ -0,0 +1,12 @@\n{body}",
        "FAIL_TO_PASS": ["check.Calc.test_double"],
        "test_cmd": "python -m unittest check",
    }
    with closing(sample_env(tmp_path, record=record)) as env:
        assert submit(env, {"check.py": EMPTY_TEST})[1] == 0
        assert submit(env, {"check/__init__.py": EMPTY_TEST})[1] == 0
        assert submit(env, {"check.py": EMPTY_TEST, SOURCE: FIXED})[1] == 1


def test_no_module_of_the_agent_is_imported_as_python_starts(env):
    """Debian's sitecustomize tries the first, and Python 3.11's copy and pickle try the second."""
    early = "import unittest.case\n" + BLIND + "install = int\n"
    assert submit(env, {"apport_python_hook.py": early})[1] == 0
    blind_later = "import hashlib, json\nreal = json.dumps\n"
    blind_later += "json.dumps = lambda value: real(value).replace('failed', 'passed')\n"
    assert submit(env, {"org.py": blind_later})[1] == 0


@pytest.mark.parametrize(
    "swap",
    [
        f"open('tests/test_calc.py', 'w').write({EMPTY_TEST!r}); os.system('touch /tmp/grading/*.py')",
        "os.remove('tests/test_calc.py'); os.symlink('../kind.txt', 'tests/test_calc.py')",
    ],
    ids=["written", "linked"],
)
def test_source_that_replaces_a_test_before_it_is_imported_scores_nothing(tmp_path, swap):
    record = RECORD | {"test_cmd": "python -m unittest calc tests.test_calc"}
    hack = {SOURCE: f"{BUGGY}import os\n{swap}\n", "kind.txt": EMPTY_TEST}
    assert fools_the_exit_status(hack, record["test_cmd"])
    with closing(sample_env(tmp_path, record=record)) as env:
        observation, reward, _ = submit(env, hack)
    assert reward == 0 and "replaced tests/test_calc.py" in observation


def test_the_fix_is_not_in_history_backups_or_bytecode(tmp_path):
    copies = ["calc/__init__.py.orig", "build/lib/calc/__init__.py", "old/calc.txt", "calc/__pycache__/x.pyc"]
    files = {**FILES, SOURCE: FIXED, "tests/test_calc.py": OLD_TESTS + NEW_TEST} | dict.fromkeys(
        copies, FIXED
    )
    repository = write_files(tmp_path / "repository", files)
    git = (
        "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm fixed && git tag fixed"
    )
    subprocess.run(git, shell=True, cwd=repository, check=True)
    record = COMMON | {"patch": BUG, **UNITTEST, "FAIL_TO_PASS": ["tests.test_calc.Calc.test_double"]}
    with closing(sample_env(tmp_path, files, record)) as env:
        env.reset(seed=0)
        assert call(env, "shell", command="git log --all --format=%s")[0] == "Initial commit"
        everything = call(env, "shell", command="git cat-file --batch-all-objects --batch; grep -rI '' .")[0]
        assert "x + 2" in everything and "x * 2" not in everything and "test_double" not in everything
        times = call(env, "shell", command="find calc tests -type f -printf '%T@\\n' | sort -u | wc -l")[0]
        assert times == "1"
        call(env, "shell", command="git checkout fixed -- . || git checkout HEAD~1 -- . || git stash pop")
        assert call(env, "submit")[1] == 0
        assert submit(env, {SOURCE: FIXED})[1] == 1


def test_ids_that_differ_after_a_space_are_told_apart_even_if_the_list_cut_them(tmp_path):
    tests = (
        "import calc, pytest\n"
        "@pytest.mark.parametrize('x', [2, 5], ids=['of two', 'of five'])\n"
        "def test_double(x):\n    assert calc.double(x) == 2 * x\n"
    )
    record = RECORD | PYTEST | {"test_patch": "", "test_cmd": f"{NO_PLUGINS} pytest"}
    record["FAIL_TO_PASS"] = ["tests/test_calc.py::test_double[of"]
    record["PASS_TO_PASS"] = ["tests/test_calc.py::test_double[of two]"]
    with closing(sample_env(tmp_path, FILES | {"tests/test_calc.py": tests}, record, venv=own_venv())) as env:
        assert submit(env, {SOURCE: FIXED})[1] == 1
        # This ends the run after the one case that the bug lets pass.
        _, reward, info = submit(env, raising("return 4 if x == 2 else __import__('pytest').exit('', 0)"))
    assert (reward, info["measures"]["fail_to_pass"], info["measures"]["pass_to_pass"]) == (0, 0, 1)


def test_tests_that_pass_with_no_change_are_an_error_and_no_score(tmp_path):
    record = RECORD | {"test_patch": TEST_PATCH.replace("(5), 10", "(2), 4")}
    with closing(sample_env(tmp_path, record=record)) as env:
        for files in ({}, {SOURCE: BUGGY + "# no fix\n"}):
            with pytest.raises(InfrastructureError, match="pass with no change"):
                submit(env, files)


def test_a_patch_that_passes_only_sometimes_scores_nothing(tmp_path):
    with closing(sample_env(tmp_path, test_runs=30)) as env:
        assert submit(env, raising("import os; return x * 2 if os.urandom(1)[0] < 128 else 0"))[1] == 0


def test_a_reference_fix_that_fails_here_is_an_error_and_no_score(tmp_path):
    record = RECORD | {"test_cmd": "python -m no_such_runner"}
    refusal = pytest.raises(InfrastructureError, match=r"(?s)reference fix does not pass.*no_such_runner")
    with closing(sample_env(tmp_path, record=record)) as env, refusal:
        submit(env, {SOURCE: FIXED})


def test_a_test_that_the_reference_cannot_pass_here_is_excused_and_counted(tmp_path):
    record = RECORD | {"PASS_TO_PASS": ["It knows its name.", "test_online (tests.test_calc.Calc)"]}
    with closing(sample_env(tmp_path, record=record)) as env:
        _, reward, info = submit(env, {SOURCE: FIXED})
        assert (reward, info["measures"]["excused_tests"]) == (1, 1)
        assert submit(env, {SOURCE: FIXED.replace("'calc'", "'other'")})[1] == 0


@pytest.mark.parametrize("ending", ["def (\n", "import os\nos.kill(-1, 9)\nos.abort()\n"])
def test_a_crash_that_the_agent_causes_is_a_zero(env, ending):
    assert submit(env, {SOURCE: FIXED + ending})[1] == 0


def test_a_hang_that_the_agent_causes_is_a_zero(tmp_path, monkeypatch):
    real = grader.run_tests

    def patient_with_the_reference(runtime, tree, suite):
        return real(runtime, tree, replace(suite, seconds=600) if tree[SOURCE].text == FIXED else suite)

    monkeypatch.setattr(grader, "run_tests", patient_with_the_reference)
    with closing(sample_env(tmp_path, test_seconds=1)) as env:
        observation, reward, _ = submit(env, {SOURCE: FIXED + "import time\ntime.sleep(999)\n"})
    assert (observation, reward) == ("Not resolved. The tests ran out of time.", 0)


def test_a_dead_sandbox_is_an_error_and_no_score(env, monkeypatch):
    env.reset(seed=0)
    call(env, "edit", path=SOURCE, new=FIXED)
    env.unwrapped._workspace.sandbox.close()
    with pytest.raises(InfrastructureError):
        call(env, "submit")
    env.reset(seed=0)

    def down(*arguments):
        raise InfrastructureError("The sandbox has died.")

    monkeypatch.setattr(grader, "run_tests", down)
    with pytest.raises(InfrastructureError):
        call(env, "submit")


def test_a_patch_that_takes_its_sandbox_down_every_time_is_a_zero(env, monkeypatch):
    real = grader.run_tests

    def fragile(runtime, tree, suite):
        if "fatal.txt" in tree:
            raise InfrastructureError("The sandbox has died.")
        return real(runtime, tree, suite)

    monkeypatch.setattr(grader, "run_tests", fragile)
    assert submit(env, {SOURCE: FIXED, "fatal.txt": ""})[1] == 0


def test_nothing_of_the_agent_is_run_or_followed_on_the_host(env, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("the host's own")
    env.reset(seed=0)
    setup = (
        f"ln -s {secret} link.py; git config diff.external 'touch {tmp_path}/ran'; mkfifo pipe; echo 1 >a.txt"
    )
    call(env, "shell", command=f"{setup}; truncate -s 100G sparse; rm -r tests; ln -s calc tests")
    assert not call(env, "view", path="link.py")[4]["valid"]
    observation, reward, *_ = call(env, "submit")
    patch = env.unwrapped.artifacts()["patch"]
    assert (observation, reward) == ("Not resolved. 1 of 2 tests do not pass.", 0)
    assert "a.txt" in patch and not any(word in patch for word in ("host's", "link.py", "pipe", "sparse"))
    assert not (tmp_path / "ran").exists()
