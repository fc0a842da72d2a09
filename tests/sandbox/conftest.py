import pytest

from gym_agents.sandbox import Blueprint, Limits, open_sandbox
from tests.support.sandboxes import bubblewrap, engine, make_sandbox, sandbox_kind  # noqa: F401


@pytest.fixture(scope="session")
def _shared_sandbox(sandbox_kind):  # noqa: F811
    limits = Limits(memory_mb=200, processes=24, disk_mb=8, output_bytes=2000)
    opened = open_sandbox(sandbox_kind, Blueprint(limits=limits, variables={"GREETING": "héllo there"}))
    yield opened
    opened.close()


@pytest.fixture
def sandbox(_shared_sandbox):
    """A sandbox with small limits, a new shell and an empty work tree. It has survived the tests before."""
    _shared_sandbox.restore(b"")
    return _shared_sandbox
