"""Web sites in a real browser, and what an environment of your own is written with."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports

if TYPE_CHECKING:
    from gym_agents.envs.web.browser.opening import Opening
    from gym_agents.envs.web.browser.view import PageView
    from gym_agents.envs.web.env import BrowserEnv, Verdict
    from gym_agents.envs.web.site import HttpRequest, HttpResponse

__all__ = ["BrowserEnv", "HttpRequest", "HttpResponse", "Opening", "PageView", "Verdict"]

# These are imported on first use, since the shop's text mode needs no browser.
_LAZY = {
    "BrowserEnv": "env",
    "Opening": "browser.opening",
    "HttpRequest": "site",
    "HttpResponse": "site",
    "Verdict": "env",
    "PageView": "browser.view",
}
__getattr__ = lazy_exports(__name__, _LAZY)
