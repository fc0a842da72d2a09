"""The public formats, played with a local repository and in an image."""

import io
import os
import re
import shutil
import subprocess
import uuid
from contextlib import closing

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.repos.tree import File, pack
from tests.repos.sample import (
    BUG,
    COMMON,
    FILES,
    FIX,
    FIXED,
    NEW_TEST,
    OLD_TESTS,
    PYTEST,
    RECORD,
    TEST_PATCH,
    call,
    play_oracle,
    sample_env,
    submit,
    write_files,
    write_records,
)
from tests.support.sandboxes import ENGINE, skip_without

SOLVED = {**FILES, "calc/__init__.py": FIXED, "tests/test_calc.py": OLD_TESTS + NEW_TEST}
LISTS = {name: PYTEST[name] for name in ("FAIL_TO_PASS", "PASS_TO_PASS")}
REAL_FIX = COMMON | {"base_commit": "0" * 40, "patch": FIX, "test_patch": TEST_PATCH}
JUNIT_RUNNER = """\
verdict() { [ "$(python3 -c "import calc; print(calc.$1)")" = "$2" ] || echo '<failure message="a > b"/>'; }
echo "<testsuite><testcase classname='org.Calc' name='doubles five'>$(verdict 'double(5)' 10)</testcase>"
echo "<testcase classname='org.Calc' name='named'>$(verdict 'name()' calc)</testcase></testsuite>"
"""
JUNIT = {"FAIL_TO_PASS": ["org.Calc doubles five"], "PASS_TO_PASS": ["org.Calc#named"]}


def scores(env):
    with closing(env):
        return play_oracle(env)[1], submit(env, {})[1]


@pytest.fixture(scope="module")
def image():
    """It holds the project as each of the three formats would, with the fix in history and bytecode."""
    skip_without("docker")
    from docker.api.client import APIClient

    name = f"gym-agents-test-{uuid.uuid4().hex[:8]}"
    recipe = """\
FROM gym-agents-sandbox
USER root
COPY solved /testbed
COPY solved /smith
COPY buggy /calc
RUN cd /testbed && git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm fixed \\
 && python3 -m compileall -q . /smith && cp -r /calc/. . && printf 'a\\0b' >built.so
"""
    files = {f"solved/{path}": text for path, text in SOLVED.items()}
    files |= {f"buggy/{path}": text for path, text in FILES.items()} | {"Dockerfile": recipe}
    context = io.BytesIO(pack({path: File.of(text) for path, text in files.items()}))
    with closing(APIClient(os.environ[ENGINE])) as engine:
        engine.inspect_image("gym-agents-sandbox")
        log = list(
            engine.build(
                fileobj=context, custom_context=True, tag=name, network_mode="none", rm=True, decode=True
            )
        )
        assert not any("error" in line for line in log), log
        yield name
        engine.remove_image(name, force=True)


@pytest.mark.parametrize("form", ["swe-bench", "swe-smith", "swe-rebench"])
def test_instances_run_in_their_images(tmp_path, image, form):
    command = "python -m pytest -rA tests/test_calc.py" if form == "swe-bench" else RECORD["test_cmd"]
    lists = LISTS if form == "swe-bench" else {"FAIL_TO_PASS": ["tests.test_calc.Calc.test_double"]}
    script = f"git checkout 0 x\n: '>>>>> Start Test Output'\n{command}\n: '>>>>> End Test Output'\n"
    install = {"install": ["pip install -e ."], "test_cmd": command, "log_parser": "parse_log"}
    record = {
        "swe-bench": REAL_FIX | {"image": image, "eval_script": script},
        "swe-smith": COMMON | {"patch": BUG, "image_name": image, "workdir": "/smith", "test_cmd": command},
        "swe-rebench": REAL_FIX | {"image_name": image, "language": "python", "install_config": install},
    }[form]
    env = gym_agents.make(
        "SWE-v0",
        instances=write_records(tmp_path, {"PASS_TO_PASS": []} | record | lists),
        sandbox="docker",
        split="all",
    )
    env.reset(seed=0)
    everything = (
        "git cat-file --batch-all-objects --batch; grep -ra '' --exclude-dir=.git .; find . -name '*.pyc'"
    )
    found = call(env, "shell", command=everything)[0]
    assert "x + 2" in found and not re.search(r"x \* 2|test_double|\.pyc", found)
    assert ("built.so" in found) == (form == "swe-bench")
    with closing(env), closing(env.unwrapped.fork()) as twin:
        call(twin, "edit", path="calc/__init__.py", new=FIXED)
        assert (call(twin, "submit")[1], call(env, "submit")[1]) == (1, 0)


def test_a_missing_image_is_named_and_not_pulled(tmp_path):
    skip_without("docker")
    env = gym_agents.make("SWE-v0", instances=write_records(tmp_path, RECORD), sandbox="docker", split="all")
    with pytest.raises(InputError, match=r"no image swebench/sweb\.eval\.x86_64\.acme_1776_calc-1:latest"):
        env.reset(seed=0)


def test_a_git_repository_is_read_at_the_base_commit(tmp_path, bubblewrap):
    repository = write_files(tmp_path / "all" / "acme__calc", FILES)
    git = (
        "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm x && git rev-parse HEAD"
    )
    commit = subprocess.check_output(git, shell=True, cwd=repository, text=True).strip()
    write_files(repository, SOLVED)
    options = {"repository": tmp_path / "all", "split": "all"}
    instances = write_records(tmp_path, RECORD | {"base_commit": commit})
    assert scores(gym_agents.make("SWE-v0", instances=instances, **options)) == (1, 0)
    with pytest.raises(InputError, match=r"Commit 0{40} cannot be read"):
        gym_agents.make("SWE-v0", instances=write_records(tmp_path / "all", RECORD), **options).reset(seed=0)


def test_a_record_may_name_its_own_archive(tmp_path, bubblewrap):
    write_files(tmp_path / "calc-1.0", FILES)
    shutil.make_archive(tmp_path / "calc", "gztar", tmp_path, "calc-1.0")
    instances = write_records(tmp_path, RECORD | {"repository": "calc.tar.gz"})
    assert scores(gym_agents.make("SWE-v0", instances=instances, split="all")) == (1, 0)


def test_junit_files_are_read_and_planted_ones_are_not(tmp_path, bubblewrap):
    command = "mkdir -p out/deep; bash tests/run.sh >out/deep/calc.xml"
    record = REAL_FIX | JUNIT | {"test_cmd": f"test -e stop || {{ {command}; }}", "junit_xml": "out/**/*.xml"}
    env = sample_env(tmp_path, FILES | {"tests/run.sh": JUNIT_RUNNER}, record)
    planted = (
        "<testcase classname='org.Calc' name='doubles five'/><testcase classname='org.Calc' name='named'/>"
    )
    assert submit(env, {"stop": "", "out/planted.xml": planted})[1] == 0
    assert scores(env) == (1, 0)


def test_junit_that_a_rebench_command_prints_is_read(tmp_path, bubblewrap):
    install = {"test_cmd": ["echo building", "bash tests/run.sh"], "log_parser": "parse_log_junit"}
    record = REAL_FIX | JUNIT | {"language": "scala", "install_config": install}
    assert scores(sample_env(tmp_path, FILES | {"tests/run.sh": JUNIT_RUNNER}, record)) == (1, 0)


def test_a_script_that_runs_unittest_is_read_like_djangos(tmp_path, bubblewrap):
    files = FILES | {"tests/runtests.py": "import unittest\nunittest.main('tests.test_calc')\n"}
    record = RECORD | {"test_cmd": "PYTHONPATH=. ./tests/runtests.py -v"}
    assert scores(sample_env(tmp_path, files, record)) == (1, 0)


def test_instances_that_cannot_be_played_are_left_out_with_a_warning(tmp_path, bubblewrap, caplog):
    go = RECORD | {"instance_id": "go-1", "test_cmd": "go test ./..."}
    silent = RECORD | {"instance_id": "silent-1", "problem_statement": ""}
    options = {"repository": write_files(tmp_path / "repository", FILES), "split": "all"}
    env = gym_agents.make("SWE-v0", instances=write_records(tmp_path, RECORD, go, silent), **options)
    assert env.unwrapped.num_tasks == 1 and "go-1: its results" in caplog.text and "silent-1" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"repository": None}, "Pass sandbox=docker, or repository="),
        ({"repository": "nowhere"}, "There is no .*nowhere"),
        ({"instances": None}, "repository= needs instances="),
        ({"instances": ""}, "instances is empty"),
        ({"venv": "."}, "not a virtual environment"),
        ({"sandbox": "none"}, "Unknown sandbox"),
        ({"mode": "find"}, "must be one of"),
        ({"test_cmd": "make test"}, "results cannot be read"),
        ({"test_runs": 0}, "at least 1"),
        ({"test_seconds": 0}, "above 0"),
        ({"split": "dev"}, "Unknown split"),
    ],
)
def test_bad_options_are_explained(tmp_path, bubblewrap, options, message):
    repository = write_files(tmp_path / "repository", FILES)
    good = {"instances": write_records(tmp_path, RECORD), "repository": repository, "split": "all"}
    with pytest.raises(InputError, match=message):
        gym_agents.make("SWE-v0", **(good | options))


def test_a_repository_that_the_patch_does_not_fit_is_bad_input(tmp_path, bubblewrap):
    with pytest.raises(InputError, match=r"acme__calc-1 do not fit .* hunk 1 does not fit calc/__init__\.py"):
        sample_env(tmp_path, SOLVED).reset(seed=0)


def test_instances_that_an_agent_could_read_are_refused(tmp_path, bubblewrap):
    repository = write_files(tmp_path / "repository", FILES)
    venv = write_files(tmp_path / "venv", {"bin/python": ""})
    for folder in (repository, venv):
        instances = write_records(folder, RECORD)
        with pytest.raises(InputError, match=r"Agents could read .*instances\.jsonl"):
            gym_agents.make("SWE-v0", instances=instances, repository=repository, venv=venv, split="all")


def test_a_venv_that_holds_the_project_is_refused(tmp_path, bubblewrap):
    venv = write_files(
        tmp_path / "venv", {"bin/python": "", "lib/python3.11/site-packages/calc/__init__.py": FIXED}
    )
    with pytest.raises(InputError, match="would give away the fix"):
        sample_env(tmp_path, venv=venv).reset(seed=0)
