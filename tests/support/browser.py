"""What tests in the real browser share."""

import os

import pytest

from gym_agents.core.errors import InputError
from gym_agents.envs.web.browser import Opening, Tab, require_browser
from gym_agents.envs.web.site import Response


def skip_without_browser():
    try:
        require_browser()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="module")
def shared_browser():
    """Skips where there is no browser. Otherwise it holds one open, so that a module starts it only once."""
    skip_without_browser()
    with Tab() as holder:
        holder.open(Opening(lambda request: Response()))
        yield


needs_browser = pytest.mark.usefixtures("shared_browser")
"""Mark a test or a module with this. Outside tests/envs/web, import `shared_browser` too."""
