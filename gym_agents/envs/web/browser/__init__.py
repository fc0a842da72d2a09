"""The browser layer: one shared Chromium, and a `Tab` for each environment."""

from gym_agents.envs.web.browser.actions import ACTION_HELP, Action, parse_action
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.tab import Tab
from gym_agents.envs.web.browser.view import Element, View

__all__ = ["ACTION_HELP", "Action", "Element", "Opening", "Tab", "View", "parse_action", "require_browser"]
