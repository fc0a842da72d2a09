import itertools
import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.repos.catalog import read_catalog
from gym_agents.repos.tree import File
from gym_agents.synthesis.bugs import trials
from gym_agents.synthesis.bugs.job import synth_bugs
from tests.repos.sample import own_venv, play_oracle, submit, write_files
from tests.support.commands import kill_when, run, whole_lines

pytestmark = pytest.mark.usefixtures("bubblewrap")

SAMPLE = Path(__file__).parents[2] / "samples" / "bugs-1"
SOURCE = """\
def is_adult(age):
    return age >= 18


def total(price, count):
    return price * count


def untested(a):
    return not a
"""
TESTS = """\
import unittest

from shop import is_adult, total


class Shop(unittest.TestCase):
    def test_adult(self):
        self.assertTrue(is_adult(18))

    def test_total(self):
        self.assertEqual(total(3, 4), 12)

    def test_nothing(self):
        pass
"""
FILES = {"src/shop.py": SOURCE, "tests/test_shop.py": TESTS}


def records(folder):
    return [json.loads(line) for line in (folder / "tasks.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("project") / "shop", FILES)


@pytest.fixture(scope="module")
def made(shop, bubblewrap):
    done = run("synth", "bugs", shop, "--out", shop.with_name("tasks"), "--workers", 2, "--json")
    assert done.returncode == 0, done.stderr
    return shop.with_name("tasks"), json.loads(done.stdout)


def test_bugs_that_tests_catch_become_tasks_that_can_be_solved(made):
    folder, report = made
    # Two mutants of is_adult fail with one symptom, and each of total's three has its own.
    # Nothing catches `age >= 17`, `age <= 18` or the one in `untested`.
    assert report["tasks"] == 4
    assert report["reasons"] == {"breaks no test": 3, "has the same issue as another": 1}
    assert {(each["function"], *each["FAIL_TO_PASS"]) for each in records(folder)} == {
        ("is_adult", "test_shop.Shop.test_adult"),
        ("total", "test_shop.Shop.test_total"),
    }
    assert len({(each["function"], each["split"]) for each in records(folder)}) == 2
    with closing(gym_agents.make("SWE-v0", instances=folder, split="all")) as env:
        assert [play_oracle(env, seed)[1] for seed in range(4)] == [1] * 4
        assert submit(env, {})[1] == 0


def test_an_issue_shows_the_symptom(made):
    assert (
        "Wrong result from `total`\n\nThis used to work:\n\n```python\nfrom shop import total\n\n"
        "def test_total(self):\n    self.assertEqual(total(3, 4), 12)\n```\n\n"
        "Now it ends with:\n\n```\nAssertionError: 7 != 12\n```"
    ) in [each["problem_statement"] for each in records(made[0])]


def test_a_killed_job_resumes_to_the_same_tasks(shop, made, tmp_path):
    journal = tmp_path / "progress.jsonl"
    kill_when(
        lambda: len(whole_lines(journal)) >= 3, "synth", "bugs", shop, "--out", tmp_path, "--workers", 1
    )
    with pytest.raises(InputError, match="unfinished"):
        gym_agents.make("SWE-v0", instances=tmp_path)
    with pytest.raises(InputError, match="seed was 0 and is now 1"):
        synth_bugs(shop, tmp_path, seed=1)
    journal.write_bytes(journal.read_bytes() + b'["torn')
    assert synth_bugs(shop, tmp_path) == synth_bugs(shop, tmp_path)
    assert records(tmp_path) == records(made[0]) and not journal.exists()


def test_flaky_tests_are_in_neither_list(tmp_path, monkeypatch):
    real, sides = trials.run_tests, itertools.cycle(["heads", "tails"])
    monkeypatch.setattr(
        trials,
        "run_tests",
        lambda runtime, tree, suite: real(runtime, {**tree, next(sides): File(b"")}, suite),
    )
    flaky = "\n    def test_coin(self):\n        open('heads').close()\n"
    project = write_files(tmp_path / "shop", FILES | {"tests/test_shop.py": TESTS + flaky})
    report = synth_bugs(project, tmp_path / "out", tasks=1, seed=1)
    assert report.flaky_tests == ["test_shop.Shop.test_coin"]
    assert "coin" not in json.dumps(records(tmp_path / "out")) and report.tasks == 1


@pytest.mark.long
def test_a_bug_that_hangs_or_breaks_an_import_is_rejected(tmp_path):
    source = "def wait():\n    while False: pass\ndef size():\n    return 0\nFIRST = [1][size()]\n"
    tests = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_wait(self): shop.wait()\n"
    project = write_files(tmp_path / "shop", {"shop.py": source, "test_shop.py": tests})
    report = synth_bugs(project, tmp_path / "out", workers=2)
    assert (report.tasks, report.reasons) == (0, {"hangs the tests": 1, "stops tests from running": 1})


@pytest.mark.long
def test_a_pytest_project_runs_in_the_given_venv(tmp_path):
    tests = "import pytest, shop\n\n@pytest.mark.parametrize('n', [4], ids=['a few'])\ndef test_total(n):\n"
    tests += "    assert shop.total(3, n) == 12\n    assert 'this is not reached'\n"
    files = {
        "shop.py": SOURCE.split("\n\n\n")[1],
        "tests/test_shop.py": tests,
        "pytest.ini": "[pytest]\naddopts=--cov",
    }
    synth_bugs(write_files(tmp_path / "shop", files), tmp_path / "out", tasks=1, venv=own_venv())
    (record,) = records(tmp_path / "out")
    assert record["FAIL_TO_PASS"] == ["tests/test_shop.py::test_total[a few]"]
    assert "case `a few`" in record["problem_statement"] and "not reached" not in record["problem_statement"]


def test_the_projects_code_never_runs_on_the_host(tmp_path):
    marker = tmp_path / "marker"
    touch = f"import os\nos.system('touch {marker}')\n"
    files = FILES | {"setup.py": touch, "src/shop.py": touch + SOURCE}
    assert synth_bugs(write_files(tmp_path / "shop", files), tmp_path / "out", tasks=1).tasks == 1
    assert not marker.exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"test_cmd": "python -m pytest_missing"},
            r"(?s)No test passes.*--venv.*No module named pytest_missing",
        ),
        ({"test_cmd": "make test"}, "must start python or pytest"),
        ({"include": ["docs"]}, "no Python function .* within --include"),
        ({"runs": 1}, "at least 2"),
        ({"split": "dev"}, "Unknown split"),
        ({"repository": "nowhere"}, "There is no .*nowhere"),
        ({"repository": __file__}, "neither a folder nor"),
    ],
)
def test_bad_input_is_explained_and_leaves_no_folder(shop, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        synth_bugs(**{"repository": shop, "out": tmp_path / "out"} | settings)
    assert not (tmp_path / "out").exists()


def test_the_output_cannot_be_inside_the_project(shop):
    with pytest.raises(InputError, match="must lie outside"):
        synth_bugs(shop, shop / "tasks")


def test_the_frozen_sample_plays_and_a_newer_format_is_refused(tmp_path):
    with closing(gym_agents.make("SWE-v0", instances=SAMPLE, split="all")) as env:
        assert (env.unwrapped.num_tasks, play_oracle(env)[1]) == (2, 1)
    assert read_catalog(SAMPLE / "tasks.jsonl") == read_catalog(SAMPLE)
    manifest = shutil.copytree(SAMPLE, tmp_path / "newer") / "bugs.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        gym_agents.make("SWE-v0", instances=manifest.parent)
