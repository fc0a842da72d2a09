"""Talking to a model server: its address and key, retries, and what its refusals mean."""

import asyncio
import os
import random
import re
from collections.abc import Container, Mapping
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from gym_agents.core.errors import ContextOverflow, InfrastructureError, InputError

_RETRIED_STATUSES = frozenset({408, 409, 425, 429})
_OVERFLOW = re.compile(r"context[ _](length|size|window)|prompt is too long|input_tokens", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(r"(invalid|unknown|not a valid) model|model_not_found", re.IGNORECASE)
# Some servers and gateways report their own failure inside a reply with status 200.
_ABORTED = re.compile(r'(?<!\\)"finish_reason"\s*:\s*"(error|abort)"')
_LONGEST_WAIT_SECONDS = 60.0


class Connection:
    """Serves any number of event loops. The key comes from `OPENAI_API_KEY`, and there is no default host."""

    def __init__(self, base_url: str | None, *, retries: int, timeout: float) -> None:
        self.base_url = checked_url(base_url)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._retries, self._timeout = retries, timeout
        self._sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}

    async def send(
        self, path: str, body: Mapping[str, Any] | None = None, *, final: Container[int] = ()
    ) -> tuple[int, str]:
        """POST a body, or GET without one, until the status is 200, a refusal or one of `final`."""
        method, url = "GET" if body is None else "POST", f"{self.base_url}/{path}"
        for attempt in range(self._retries + 1):
            wait = 0.5 * 2**attempt * random.SystemRandom().uniform(0.5, 1)
            try:
                async with self._session().request(method, url, json=body, allow_redirects=False) as response:
                    status, text = response.status, await response.text(errors="replace")
            except (aiohttp.ClientError, TimeoutError) as error:
                cause = self.excerpt(str(error)) or f"no reply in {self._timeout:g} s"
            else:
                is_refused = 200 < status < 500 and status not in _RETRIED_STATUSES
                if is_refused or status in final or (status == 200 and not _ABORTED.search(text)):
                    return status, text
                cause = self.cause(status, text)
                if (asked := response.headers.get("Retry-After", "")).replace(".", "", 1).isdecimal():
                    wait = min(float(asked), _LONGEST_WAIT_SECONDS)
            if attempt < self._retries:
                await asyncio.sleep(wait)
        raise InfrastructureError(f"{self.base_url} failed {self._retries + 1} times. Last: {cause}")

    async def close(self) -> None:
        """Release the running event loop's sockets, and no other's."""
        if session := self._sessions.pop(asyncio.get_running_loop(), None):
            await session.close()

    def refusal(self, status: int, text: str, model: str) -> Exception:
        """Give the error for a status other than 200, by whose fault it is."""
        cause = self.cause(status, text)
        if status in (400, 413) and _OVERFLOW.search(text):
            return ContextOverflow(cause)
        if status in (401, 403):
            return InputError(f"{self.base_url} refused the key in OPENAI_API_KEY ({cause}).")
        if status == 404 or _NO_SUCH_MODEL.search(text):
            return InputError(f"{self.base_url} has no model {model!r}, or the address is wrong ({cause}).")
        return InfrastructureError(f"{self.base_url} refused the request ({cause}).")

    def cause(self, status: int, text: str) -> str:
        return f"HTTP {status}: {self.excerpt(text)}"

    def excerpt(self, text: str) -> str:
        """Shorten a server's words for a message. Servers sometimes echo the key."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:300]

    def _session(self) -> aiohttp.ClientSession:
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            self._sessions[loop] = aiohttp.ClientSession(
                headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=self._timeout),
            )
        return self._sessions[loop]


def checked_url(base_url: str | None) -> str:
    """Give the address that was named, or else the one in `OPENAI_BASE_URL`."""
    url = base_url or os.environ.get("OPENAI_BASE_URL")
    if not url:
        raise InputError("An openai: or vllm: model needs a server. Give --base-url or set OPENAI_BASE_URL.")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if "@" in url or "?" in url:
        raise InputError("The base URL is stored with the run, so it cannot hold a key. Use OPENAI_API_KEY.")
    if not is_address:
        raise InputError(f"The base URL must look like http://localhost:8000/v1, not {url!r}.")
    return url.rstrip("/")
