import importlib.metadata
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.envs.scaffold.names import names_for

NAMES = {
    "word-ladder": ("WordLadder-v0", "WordLadder", "word_ladder"),
    "MyHTTPQuiz": ("MyHTTPQuiz-v0", "MyHTTPQuiz", "my_http_quiz"),
    "Big Maze-v2": ("BigMaze-v2", "BigMaze", "big_maze"),
    "class": ("Class-v0", "Class", "class_env"),
    "none": ("None-v0", "NoneEnv", "none"),
    "random": ("Random-v0", "Random", "random_env"),
    "text-env": ("TextEnv-v0", "TextEnvEnv", "text_env"),
    "PyYAML": ("PyYAML-v0", "PyYAML", "py_yaml"),
    "pyyaml": ("Pyyaml-v0", "Pyyaml", "pyyaml_env"),
    "gym-agents": ("GymAgents-v0", "GymAgents", "gym_agents_env"),
    "2048": ("2048-v0", "Env2048", "env_2048"),
    "o": ("O-v0", "OEnv", "o"),
    "W" * 32: ("W" * 32 + "-v0", "W" * 32, "w" * 32),
}
QUICK = [
    *(f"stages.{stage}.{key}=1" for stage in ("imitation", "grpo") for key in ("steps", "tasks")),
    *("evaluation.tasks=1", "max_tokens=2"),
]


def call(*command, **settings):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", NAMES)
def test_an_odd_name_gives_names_that_work(name):
    names = names_for(name)
    assert (names.env_id, names.class_name, names.module) == NAMES[name]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sokoban", "already an environment Sokoban-v0"),
        ("bargaining-buyer-v7", "already an environment Bargaining-Buyer-v0"),
        ("caf\u00e9", "ASCII letters"),
        ('a"b', "cannot name"),
        ("x" * 33, "up to 32"),
        ("..", "cannot name"),
        ("", "Give a name"),
    ],
)
def test_a_name_that_cannot_work_is_refused(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        gym_agents.new(name)
    assert not any(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "maze").mkdir()
    source = Path(gym_agents.new(tmp_path / "maze").source)
    source.write_text("mine")
    (tmp_path / "file").write_text("mine")
    (tmp_path / "link").symlink_to("nowhere")
    for name in ("maze", "file", "link"):
        with pytest.raises(InputError, match="already exists"):
            gym_agents.new(tmp_path / name)
    with pytest.raises(InputError, match="cannot be written"):
        gym_agents.new(tmp_path / "file/inside")
    assert source.read_text() == (tmp_path / "file").read_text() == "mine"


def test_what_is_written_passes_ruff_runs_and_fetches_nothing(tmp_path):
    for kind in ("single", "game"):
        for name in NAMES:
            package = gym_agents.new(tmp_path / kind / name, multi_agent=kind == "game")
            project = tomllib.loads(Path(package.folder, "pyproject.toml").read_text())["project"]
            assert project["dependencies"] == []
            target = project["entry-points"]["gym_agents.envs"][package.env]
            gym_agents.make(f"{package.source}:{target.partition(':')[2]}").reset(seed=0)
    call(sys.executable, "-m", "ruff", "check", "--no-cache", ".", cwd=tmp_path)
    call(sys.executable, "-m", "ruff", "format", "--no-cache", "--check", ".", cwd=tmp_path)


@pytest.mark.long
def test_both_templates_install_pass_their_own_tests_and_train(tmp_path, tiny_model, monkeypatch):
    packages = [gym_agents.new(tmp_path / "phone"), gym_agents.new(tmp_path / "safe", multi_agent=True)]
    folders, site = [package.folder for package in packages], tmp_path / "site"
    offline = ["--no-index", "--no-build-isolation", "--target", site]
    call(sys.executable, "-m", "pip", "install", *offline, *folders)
    variables = os.environ | {"PYTHONPATH": str(site), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert "6 passed" in call(sys.executable, "-m", "pytest", *folders, cwd=tmp_path, env=variables)
    monkeypatch.syspath_prepend(site)
    for package in packages:
        [entry] = importlib.metadata.entry_points(group="gym_agents.envs", name=package.env)
        gym_agents.register(entry.name, entry.value)
        runs = Path(package.folder, "runs")
        assert gym_agents.evaluate(package.env, "oracle", runs / "eval", tasks=5).success_rate == 1
        overrides = [f"model={tiny_model}", *QUICK]
        result = gym_agents.train(f"{package.folder}/recipe.yaml", runs / "train", overrides=overrides)
        assert (list(result.checkpoints), result.errors) == (["imitation", "grpo"], 0)
