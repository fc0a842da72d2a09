import subprocess
import sys

import gymnasium
import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.core.errors import is_installed
from tests.support.envs import Countdown


def test_the_standard_route_makes_the_same_environment(tiny_world):
    ours = gym_agents.make("ToolWorld-v0", world=tiny_world)
    standard = gymnasium.make("gym_agents:GymAgents/ToolWorld-v0", world=tiny_world)
    assert standard.reset(seed=3) == ours.reset(seed=3)
    assert standard.step(standard.unwrapped.oracle()) == ours.step(ours.oracle())


def test_a_class_is_made_from_its_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from tests.support.envs import Sums\nclass Mine(Sums):\n    max_turns = 3\n"
    )
    assert gym_agents.make(f"{tmp_path}/mine.py:Mine").max_turns == 3
    with pytest.raises(InputError, match="Did you mean 'Mine'"):
        gym_agents.make(f"{tmp_path}/mine.py:Mien")


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        ("Countdown-v1", {}, "Did you mean 'Countdown-v0'"),
        ("Countdown-v0", {"maxturns": 3}, "Did you mean 'max_turns'"),
        ("Countdown-v0", {"length": "long"}, "must be a whole number"),
        ("Countdown-v0", {"max_turns": 0}, "at least 1"),
        ("Countdown-v0", {"split": "tset"}, "Did you mean 'test'"),
        ("SynthWorld-v0", {"size": "huge"}, "must be one of"),
        ("ToolWorld-v0", {}, "needs the option 'world'"),
        ("nowhere.py:Env", {}, "no file nowhere.py"),
    ],
)
def test_a_wrong_id_or_option_is_named(env, options, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make(env, **options)


def test_an_id_cannot_be_taken_by_another_class():
    with pytest.raises(InputError, match="already registered"):
        gym_agents.register("Sums-v0", Countdown)


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, gym_agents.cli; print(*sorted({'torch', 'sqlalchemy', 'aiohttp'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_folder_named_like_a_library_is_not_taken_for_it(tmp_path, monkeypatch):
    (tmp_path / "some_trainer").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert is_installed("yaml") and not is_installed("some_trainer")
