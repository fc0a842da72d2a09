"""Installs the project as a stranger would, into clean virtual environments outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support.commands import ROOT

pytestmark = pytest.mark.long

ONE_STEP = [f"stages.{stage}.{key}=1" for stage in ("imitation", "grpo") for key in ("steps", "tasks")]


def call(*command, status=0, **settings):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **settings)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


class User:
    """Has a new virtual environment active, in an empty folder."""

    def __init__(self, folder, requirement):
        self.venv = folder / "venv"
        call(sys.executable, "-m", "venv", self.venv)
        path = f"{self.venv / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.settings = {"cwd": folder, "env": os.environ | {"PATH": path, "PYTHONPATH": ""}}
        self.run("pip", "install", "--constraint", ROOT / "constraints.txt", "--no-compile", requirement)

    def run(self, *command, status=0):
        return call(*command, status=status, **self.settings)

    def ask(self, line):
        return json.loads(self.run(*shlex.split(line), "--json"))

    def borrow_torch(self):
        """The `train` extra is gigabytes, so it alone comes from the tests' own environment."""
        [packages] = self.venv.glob("lib/*/site-packages")
        (packages / "zz-borrowed.pth").write_text(sysconfig.get_path("purelib"))
        assert str(packages) in self.run("python", "-c", "import gym_agents; print(gym_agents.__file__)")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What a commit of the working tree would hold."""
    folder = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listed.split("\0")):
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
        call("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_every_recipe(repository, wheel):
    ours = set(call("git", "ls-files", "gym_agents", ":!*/ruff.toml", cwd=repository).splitlines())
    recipes = call("git", "ls-files", cwd=repository / "trainers").splitlines()
    ours = ours - {"gym_agents/trainers/recipes"} | {
        f"gym_agents/trainers/recipes/{name}" for name in recipes
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == ours


def test_the_core_is_small_and_a_new_environment_works_unedited(wheel, tmp_path, tiny_model):
    user = User(tmp_path, wheel)
    installed = {each["name"] for each in json.loads(user.run("pip", "list", "--format", "json"))}
    assert len(installed - {"pip", "setuptools"}) <= 30 and "torch" not in installed
    assert user.ask("gym-agents eval smoke --agent oracle --tasks 1 --out smoke")["errors"] == 0
    assert "methods/gigpo" in user.ask("gym-agents list --recipes")
    refusal = user.run("gym-agents", "train", "methods/gigpo", "--out", "early", status=2)
    assert "[train]" in refusal and refusal.count("\n") == 1
    trainings = []
    for arguments in ("word-ladder", "safe --multi-agent"):
        install, check, evaluate, train = user.ask(f"gym-agents new {arguments}")["commands"]
        user.run(*shlex.split(install))
        assert user.ask(f"{check} --tasks 20")["ok"]
        assert user.ask(evaluate)["success_rate"] == 1
        trainings.append(train)
    user.borrow_torch()
    smaller = f"model={tiny_model} max_tokens=2 evaluation.tasks=1 {shlex.join(ONE_STEP)}"
    assert list(user.ask(f"{trainings[0]} {smaller}")["checkpoints"]) == ["imitation", "grpo"]


def test_the_main_job_runs_after_an_install_from_a_git_url(repository, tmp_path, tiny_model):
    user = User(tmp_path, f"gym-agents @ git+file://localhost{repository}")
    user.borrow_torch()
    result = user.ask(
        f"gym-agents quickstart --tasks 2 model={tiny_model} max_tokens=2 {shlex.join(ONE_STEP)}"
    )
    assert [each["episodes"] for each in result["results"].values()] == [2, 2, 2]
    assert result["report"].startswith(str(tmp_path.resolve()))
