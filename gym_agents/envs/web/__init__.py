"""Web sites in a real browser, and what an environment of your own is written with."""

from typing import TYPE_CHECKING

from gym_agents.core.exports import lazy_exports

if TYPE_CHECKING:
    from gym_agents.envs.web.browser.opening import Opening
    from gym_agents.envs.web.browser.view import View
    from gym_agents.envs.web.env import BrowserEnv, Verdict
    from gym_agents.envs.web.site import Request, Response

__all__ = ["BrowserEnv", "Opening", "Request", "Response", "Verdict", "View"]

# These are imported on first use, since the shop's text mode needs no browser.
_LAZY = {
    "BrowserEnv": "env",
    "Opening": "browser.opening",
    "Request": "site",
    "Response": "site",
    "Verdict": "env",
    "View": "browser.view",
}
__getattr__ = lazy_exports(__name__, _LAZY)
