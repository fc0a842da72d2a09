import pytest

from gym_agents.envs.web.browser.tab import Tab
from tests.support.browser import OtherServer, shared_browser  # noqa: F401


@pytest.fixture
def tab(shared_browser):  # noqa: F811
    with Tab(timeout=60) as tab:
        yield tab


@pytest.fixture
def other_server():
    """Starts a server at each call."""
    servers = []
    yield lambda: servers.append(OtherServer()) or servers[-1]
    for server in servers:
        server.stop()
