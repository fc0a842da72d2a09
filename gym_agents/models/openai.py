"""Any server that speaks the OpenAI chat-completions protocol, with native tool calls."""

import asyncio
import json
import os
import random
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import ContextOverflow, InfrastructureError, InputError
from gym_agents.models.protocol import Completion, Message, Request

_RETRIED_STATUSES = frozenset({408, 409, 425, 429})
_OVERFLOW = re.compile(r"context[ _](length|size|window)|prompt is too long|input_tokens", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(r"(invalid|unknown|not a valid) model|model_not_found", re.IGNORECASE)
# Some servers and gateways report their own failure inside a reply with status 200.
_ABORTED = re.compile(r'(?<!\\)"finish_reason"\s*:\s*"(error|abort)"')
_LONGEST_WAIT_SECONDS = 60.0


class OpenAIModel:
    """A served model. The key comes from `OPENAI_API_KEY`, and there is no default host."""

    def __init__(
        self, name: str, base_url: str | None = None, *, retries: int = 4, timeout: float = 600.0
    ) -> None:
        self.name = name
        self.base_url = _checked_url(base_url or os.environ.get("OPENAI_BASE_URL"))
        self.settings = {"model": name, "base_url": self.base_url}
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._retries, self._timeout = retries, timeout
        self._session: aiohttp.ClientSession | None = None

    async def generate(self, request: Request) -> Completion:
        sampling = request.sampling
        settings = {
            "temperature": sampling.temperature,
            "max_tokens": sampling.max_tokens,
            "top_p": sampling.top_p,
        }
        body: dict[str, Any] = {"model": self.name, "messages": _wire_messages(request.messages)}
        body |= {name: value for name, value in settings.items() if value is not None}
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
            body["parallel_tool_calls"] = False
        reply = await self._post(body)
        try:
            return _completion(json.loads(reply))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InfrastructureError(
                f"{self.base_url} sent something other than a chat completion: {self._excerpt(reply)}"
            ) from None

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None

    async def _post(self, body: dict[str, Any]) -> str:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=self._timeout),
            )
        for attempt in range(self._retries + 1):
            wait = 0.5 * 2**attempt * random.SystemRandom().uniform(0.5, 1)
            try:
                url = f"{self.base_url}/chat/completions"
                async with self._session.post(url, json=body, allow_redirects=False) as response:
                    text = await response.text(errors="replace")
            except (aiohttp.ClientError, TimeoutError) as error:
                cause = self._excerpt(str(error)) or f"no reply in {self._timeout:g} s"
            else:
                if response.status == 200 and not _ABORTED.search(text):
                    return text
                cause = f"HTTP {response.status}: {self._excerpt(text)}"
                if 200 < response.status < 500 and response.status not in _RETRIED_STATUSES:
                    raise self._refusal(response.status, text, cause)
                if (asked := response.headers.get("Retry-After", "")).replace(".", "", 1).isdecimal():
                    wait = min(float(asked), _LONGEST_WAIT_SECONDS)
            if attempt < self._retries:
                await asyncio.sleep(wait)
        raise InfrastructureError(f"{self.base_url} failed {self._retries + 1} times. Last: {cause}")

    def _refusal(self, status: int, text: str, cause: str) -> Exception:
        if status in (400, 413) and _OVERFLOW.search(text):
            return ContextOverflow(cause)
        if status in (401, 403):
            return InputError(f"{self.base_url} refused the key in OPENAI_API_KEY ({cause}).")
        if status == 404 or _NO_SUCH_MODEL.search(text):
            return InputError(
                f"{self.base_url} has no model {self.name!r}, or the address is wrong ({cause})."
            )
        return InfrastructureError(f"{self.base_url} refused the request ({cause}).")

    def _excerpt(self, text: str) -> str:
        """Shorten a server's words for a message. Servers sometimes echo the key."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:300]


def _checked_url(url: str | None) -> str:
    if not url:
        raise InputError("openai: needs a server. Give --base-url or set OPENAI_BASE_URL.")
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


def _wire_messages(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Send a native call back as the server made it, and answer it under its id."""
    wire: list[dict[str, Any]] = []
    open_call = None
    for message in messages:
        if call := message.extras.get("tool_call"):
            content = message.extras.get("content") or None
            wire.append({"role": "assistant", "content": content, "tool_calls": [call]})
        elif open_call:
            wire.append({"role": "tool", "tool_call_id": open_call["id"], "content": message.content})
        else:
            wire.append(
                {"role": "user" if message.role == "tool" else message.role, "content": message.content}
            )
        open_call = call
    return wire


def _completion(reply: dict[str, Any]) -> Completion:
    choice = reply["choices"][0]
    content = choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    usage = reply.get("usage") or {}
    extras = {name: usage[name] for name in ("prompt_tokens", "completion_tokens") if name in usage}
    extras["cut"] = choice.get("finish_reason") == "length"
    if not choice["message"].get("tool_calls"):
        return Completion(str(content), extras=extras)
    # An environment takes one call a turn. Others are left out of the history, to be made again.
    call = choice["message"]["tool_calls"][0]
    name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
    parsed = _parsed(arguments)
    # Broken arguments go on to the environment, which says what is wrong; servers refuse to be sent them.
    function = {"name": name, "arguments": json.dumps(parsed if isinstance(parsed, dict) else {})}
    echoed = call | {"id": call.get("id") or "call_0", "type": "function", "function": function}
    return Completion(str(ToolCall(name, parsed)), extras=extras | {"tool_call": echoed, "content": content})


def _parsed(arguments: Any) -> Any:
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments
