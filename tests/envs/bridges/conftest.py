import importlib.util

import pytest

import gym_agents
from gym_agents.envs.bridges.simulator import require_simulator
from tests.support.needs import skip_unless_installed


def skip_without(module):
    if importlib.util.find_spec(module) is None:
        pytest.skip(f"{module} is not installed: run `make bridges`")


@pytest.fixture(scope="session")
def needs_gem():
    skip_unless_installed("GEM-v0")


@pytest.fixture(scope="session")
def needs_text_arena():
    skip_without("textarena")


@pytest.fixture(scope="session")
def needs_science_world():
    skip_without("scienceworld")
    try:
        require_simulator()
    except gym_agents.InputError as error:
        pytest.skip(str(error))
