"""Where an episode begins, and where it may go."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from gym_agents.core.errors import InputError
from gym_agents.envs.web.serving import ORIGIN
from gym_agents.envs.web.site import Site

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]*|\[[0-9a-f:]+\]")


@dataclass(frozen=True, slots=True)
class Opening:
    site: Site | Path | None = None
    """A site, or a folder of files, to serve. A site is only ever called by the thread that calls the tab."""
    start: str = "/"
    """A path on the home origin, or a whole address."""
    origins: Sequence[str] = ()
    """The origins of sites that others serve. With no `site`, the first is the home origin."""
    script: str = ""
    """JavaScript of the task's own, which runs first in every page."""
    step_seconds: float | None = None
    """If given, the page's clock stands still, but for this long after each action."""
    viewport: tuple[int, int] = (1024, 768)

    def allowed(self) -> list[str]:
        """List every origin that may be reached, with the home origin first."""
        allowed = [] if self.site is None else [ORIGIN]
        for address in self.origins:
            if (origin := origin_of(address)) is None:
                raise InputError(f"{address!r} is not an origin, such as http://localhost:8000.")
            allowed.append(origin)
        if not allowed:
            raise InputError("A tab needs a site to serve, or an origin to visit.")
        return allowed


def origin_of(address: str) -> str | None:
    """Give the origin of an http or https address as a browser spells it, and `None` for anything else."""
    try:
        # A browser ends the host at a backslash.
        parts = urlsplit(address.replace("\\", "/"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    host = f"[{host}]" if ":" in host else host
    if parts.scheme not in _PORTS or not _HOST.fullmatch(host):
        return None
    return f"{parts.scheme}://{host}" + ("" if port in (None, _PORTS[parts.scheme]) else f":{port}")


def bypass_rules(origins: Sequence[str]) -> str:
    """Word Chromium's list of what skips the proxy: these exact origins, and their web sockets."""
    rules = ["<-loopback>"]
    for origin in origins:
        if origin != ORIGIN:
            parts = urlsplit(origin)
            exact = origin if parts.port else f"{origin}:{_PORTS[parts.scheme]}"
            rules += [exact, exact.replace("http", "ws", 1)]
    return ",".join(rules)
