"""Finds a Chromium to run."""

import os
import shutil
import sys
from pathlib import Path

from gym_agents.core.errors import InputError, require_extra

SETTING = "GYM_AGENTS_CHROMIUM"

# The headless shell comes first, since it opens a context much faster than the whole browser.
_PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
_IN_PLAYWRIGHT = (
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/headless_shell",
    "chromium-*/*/chrome",
)


def require_browser() -> str:
    """Give the program named by the setting, or else one on PATH, or else Playwright's own."""
    require_extra("web", "playwright")
    if chosen := os.environ.get(SETTING, "").strip():
        if program := shutil.which(str(Path(chosen).expanduser())):
            return program
        raise InputError(f"{SETTING} is {chosen!r}, which is not a program that can be run.")
    for name in _PROGRAMS:
        if program := shutil.which(name):
            return program
    for pattern in _IN_PLAYWRIGHT:
        if found := list(_playwright_folder().glob(pattern)):
            return str(max(found, key=lambda path: (len(path.parts[-3]), path.parts[-3])))
    raise InputError(
        "This needs Chromium. Run `apt-get install chromium-headless-shell` or "
        f"`playwright install chromium-headless-shell`, or set {SETTING} to the program."
    )


def _playwright_folder() -> Path:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0":
        import playwright

        return Path(playwright.__file__).parent / "driver" / "package" / ".local-browsers"
    if chosen:
        return Path(chosen)
    caches = (
        "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    )
    return Path(caches).expanduser() / "ms-playwright"
