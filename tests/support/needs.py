"""Skips a test whose environment needs something that this machine lacks."""

import sys

import pytest

from gym_agents.core.errors import is_installed
from tests.support.browser import skip_without_browser
from tests.support.sandboxes import skip_without

_PACKAGES = {
    "GEM-v0": "gem",
    "MiniWoB-v0": "miniwob",
    "ScienceWorld-v0": "scienceworld",
    "TextArena-v0": "textarena",
}


def skip_without_trl():
    """The tests' own folder `trl` imports too, once a test has loaded a file from beside it."""
    if not is_installed("trl"):
        pytest.skip("could not import 'trl': No module named 'trl'")


def skip_unless_installed(env):
    if env == "GEM-v0" and sys.version_info >= (3, 12):
        pytest.skip("gem-llm needs Python 3.11")
    if env in _PACKAGES:
        pytest.importorskip(_PACKAGES[env])
    if env in ("Browser-v0", "MiniWoB-v0", "WorldSite-v0"):
        skip_without_browser()
    if env in ("PythonTool-v0", "SWE-v0"):
        skip_without("bubblewrap")
