"""How an episode's browser context is set up: what it may reach, and what runs first in its pages."""

import functools
import json
from pathlib import Path

from playwright.async_api import Browser, BrowserContext

from gym_agents.envs.web.browser.opening import Opening, bypass_rules
from gym_agents.envs.web.serving import ORIGIN

_SCRIPTS = ("watching", "clock", "naming", "tree", "acting")


async def new_context(browser: Browser, opening: Opening, proxy: str, key: str) -> BrowserContext:
    allowed, (width, height) = opening.allowed(), opening.viewport
    agent = f"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/{browser.version} gym-agents"
    context = await browser.new_context(
        proxy={"server": proxy, "bypass": bypass_rules(allowed)},
        user_agent=f"{agent}/{key}" if ORIGIN in allowed else agent,
        viewport={"width": width, "height": height},
        locale="en-US",
        reduced_motion="reduce",
        accept_downloads=False,
        service_workers="block",
    )
    settings = json.dumps({"origins": allowed, "stepSeconds": opening.step_seconds})
    await context.add_init_script(f"((settings) => {{\n{_page_script()}\n}})({settings});")
    return context


@functools.cache
def _page_script() -> str:
    return "\n".join(Path(__file__).with_name(f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
