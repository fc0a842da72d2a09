"""A client's synchronous line to a server."""

import asyncio
import concurrent.futures
import contextlib
import functools
import json
import os
import threading
import weakref
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from gym_agents.core.errors import InfrastructureError, InputError, require_seconds
from gym_agents.serve.access import TOKEN_VARIABLE, read_token
from gym_agents.serve.background import BackgroundLoop
from gym_agents.serve.messages import Code, frame

Payload = dict[str, Any]
_LARGEST_ANSWER = 2**27
_CLOSING_SECONDS = 5.0


class _Lost(InfrastructureError):
    """The connection is gone. A new one may work."""


@functools.cache
def _background(process_id: int) -> BackgroundLoop:
    """One loop serves all links. A forked child has no threads, so it needs a loop of its own."""
    return BackgroundLoop("gym-agents-client")


class Link:
    """Asks the server what it serves. The WebSocket is opened by the first reset."""

    def __init__(self, url: str, split: str | None, timeout: float) -> None:
        require_seconds("timeout", timeout)
        self.url, self.timeout = _checked_url(url), timeout
        self._socket = _Socket(self.url, timeout)
        self.name, self.details = _background(os.getpid()).run(self._socket.describe())
        splits = self.details["splits"]
        if split is not None and split not in splits and self.details["has_splits"]:
            raise InputError(
                f"{self.url} does not serve the {split!r} split, only: {', '.join(splits)}. "
                f"Start it with --split {split}."
            )
        self.split: str = split if split is not None and split in splits else next(iter(splits))
        # An environment that is dropped without `close` must not keep its place on the server.
        weakref.finalize(self, self._socket.abandon)

    def reset(self, seed: int) -> Payload:
        """Nothing is lost if the server has hung up between episodes, so that is mended."""
        was_open = self._socket.is_open
        try:
            return self._ask("reset", {"seed": seed, "split": self.split})
        except _Lost:
            if not was_open:
                raise
        return self._ask("reset", {"seed": seed, "split": self.split})

    def step(self, action: object) -> Payload:
        return self._ask("step", {"action": action})

    def close(self) -> None:
        if self._socket.is_open:
            _background(os.getpid()).run(self._socket.close())

    def _ask(self, kind: str, data: Payload) -> Payload:
        text, limit = frame(kind, data), self.details["limits"]["message_bytes"]
        if len(text) > limit:
            raise InfrastructureError(f"The message has {len(text):,} bytes, and {self.url} takes {limit:,}.")
        if self._socket.is_inherited:
            raise InputError("A forked process cannot use its parent's connection. Call connect() in it.")
        return _background(os.getpid()).run(self._socket.exchange(text))


class _Socket:
    """The asynchronous half, which lives on the background loop."""

    def __init__(self, url: str, timeout: float) -> None:
        self._url, self._timeout = url, timeout
        self._session: aiohttp.ClientSession | None = None
        self._socket: aiohttp.ClientWebSocketResponse | None = None
        self._process_id = os.getpid()
        self._is_waiting = False

    @property
    def is_open(self) -> bool:
        return self._session is not None and not self.is_inherited

    @property
    def is_inherited(self) -> bool:
        return self._session is not None and self._process_id != os.getpid()

    async def describe(self) -> tuple[str, Payload]:
        try:
            async with (
                self._new_session() as session,
                session.get(f"{self._url}/metadata?details", allow_redirects=False) as response,
            ):
                body = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise InfrastructureError(f"{self._url} cannot be reached: {_cause(error)}.") from None
        self._require_access(response.status)
        if response.status >= 500:
            raise InfrastructureError(f"{self._url} answered with status {response.status}.")
        try:
            about = json.loads(body)
            return about["name"], about["details"]
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{self._url} is not an environment that `gym-agents serve` serves.") from None

    async def exchange(self, text: str) -> Payload:
        try:
            answer = await self._round_trip(text)
        except BaseException:
            # An answer that came late would be taken for the answer to the next message.
            await self.close()
            raise
        data: Payload = answer["data"]
        if answer["type"] != "error":
            return data
        message = f"{self._url}: {data['message']}"
        if data["code"] in (Code.SESSION_ERROR, Code.CAPACITY_REACHED):
            await self.close()
            raise _Lost(message)
        raise InputError(message) if data["code"] == Code.VALIDATION_ERROR else InfrastructureError(message)

    async def close(self) -> None:
        """The server is asked to hang up, which it does once the place is free."""
        session, socket, self._session, self._socket = self._session, self._socket, None, None
        try:
            if socket is not None and not self._is_waiting:
                async with asyncio.timeout(_CLOSING_SECONDS):
                    await socket.send_str(frame("close", {}))
                    async for _ in socket:
                        pass
        except (aiohttp.ClientError, OSError):
            pass
        finally:
            if session is not None:
                await session.close()

    def abandon(self) -> None:
        if self.is_open:
            closing = _background(os.getpid()).start(self.close())
            # At exit, wait for the loop's thread. Before then, the collector may be running on it.
            if not threading.main_thread().is_alive():
                concurrent.futures.wait([closing], _CLOSING_SECONDS)

    async def _round_trip(self, text: str) -> Any:
        self._is_waiting = True
        try:
            async with asyncio.timeout(self._timeout):
                if self._socket is None:
                    self._session, self._process_id = self._new_session(), os.getpid()
                    self._socket = await self._session.ws_connect(
                        f"{self._url}/ws", max_msg_size=_LARGEST_ANSWER
                    )
                with contextlib.suppress(ConnectionError):  # The server's last words may say why.
                    await self._socket.send_str(text)
                message = await self._socket.receive()
        except aiohttp.WSServerHandshakeError as error:
            self._require_access(error.status)
            raise _Lost(f"{self._url} answered with status {error.status}.") from None
        except TimeoutError:
            raise InfrastructureError(f"{self._url} did not answer in {self._timeout:g} s.") from None
        except (aiohttp.ClientError, OSError) as error:
            raise _Lost(f"{self._url} cannot be reached: {_cause(error)}.") from None
        if message.type is not aiohttp.WSMsgType.TEXT:
            raise _Lost(f"The connection to {self._url} was lost.")
        self._is_waiting = False
        return json.loads(message.data)

    def _new_session(self) -> aiohttp.ClientSession:
        headers = {"Authorization": f"Bearer {token}"} if (token := read_token()) else None
        return aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(total=self._timeout))

    def _require_access(self, status: int) -> None:
        if status == 401:
            raise InputError(f"{self._url} wants its token. Set {TOKEN_VARIABLE} to the server's.")
        if status == 403:
            raise InputError(f"{self._url} has no token, so it answers only as localhost or 127.0.0.1.")


def _cause(error: Exception) -> str:
    """Some of aiohttp's errors hold the request's headers, so none is quoted."""
    number = getattr(error, "errno", None) or 0
    is_plain = number > 0 and not isinstance(error, aiohttp.ClientSSLError)
    return os.strerror(number) if is_plain else type(error).__name__


def _checked_url(url: str) -> str:
    if "@" in url or "?" in url:
        raise InputError(f"The URL is stored with a run, so it cannot hold a token. Use {TOKEN_VARIABLE}.")
    address = url.strip().rstrip("/").removesuffix("/ws")
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        scheme = {"ws": "http", "wss": "https"}.get(parts.scheme, parts.scheme)
        if scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{scheme}://{parts.netloc}{parts.path}"
    except ValueError:
        pass
    raise InputError(f"The URL must look like http://127.0.0.1:8000, not {url!r}.")
