"""Fixtures over both sandbox back ends. Import the ones you use into a `conftest.py`."""

import os

import pytest

from gym_agents.core.errors import InputError
from gym_agents.sandbox import Blueprint, open_sandbox
from gym_agents.sandbox.opening import KINDS, require_sandbox

ENGINE = "GYM_AGENTS_DOCKER_HOST"


def skip_without(kind):
    """Skip unless a back end works. Docker counts only at a named engine, never at the default one."""
    if kind == "docker" and not os.environ.get(ENGINE):
        pytest.skip(f'no Docker engine for tests: run eval "$(.ci/docker-engine start)" to set {ENGINE}')
    try:
        require_sandbox(kind)
    except InputError as error:
        if kind == "docker":
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session", params=KINDS)
def sandbox_kind(request):
    """The name of each back end in turn."""
    skip_without(request.param)
    return request.param


@pytest.fixture(scope="session")
def bubblewrap():
    """For tests that need only the default back end."""
    skip_without("bubblewrap")
    return "bubblewrap"


@pytest.fixture
def make_sandbox(sandbox_kind):
    """Opens sandboxes from a blueprint's fields, and closes them after the test."""
    opened = []

    def make(**fields):
        opened.append(open_sandbox(sandbox_kind, Blueprint(**fields)))
        return opened[-1]

    yield make
    for sandbox in opened:
        sandbox.close()


@pytest.fixture(scope="session")
def engine():
    """The Docker SDK's client for the tests' own engine."""
    skip_without("docker")
    from docker.client import DockerClient

    client = DockerClient(os.environ[ENGINE])
    yield client
    client.close()
