"""The HTTP server under both protocols: its port, its access rules and its end."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Iterable
from typing import Self

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from gym_agents.core.errors import InputError
from gym_agents.core.files import allow_open_files
from gym_agents.serve.access import Access
from gym_agents.serve.background import BackgroundLoop
from gym_agents.serve.limits import ServerLimits

GREETING_SECONDS = 10.0
"""How long a new connection may take to send its request."""
_CLOSING_SECONDS = 10.0
_FILES_PER_CONNECTION = 8

_http_log = logging.getLogger("gym_agents.serve.http")
# The report of a malformed request quotes it, and so perhaps its token.
_http_log.addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
)


class Listener:
    """Serves from a thread of its own, from `_listen` until `close`."""

    url: str

    def __init__(self, host: str, port: int, limits: ServerLimits | None) -> None:
        """Settle the access rules. Nothing is bound or made before they are met."""
        if type(port) is not int or not 0 <= port < 2**16:
            raise InputError(f"The port must be from 1 to 65535, or 0 for any free one, not {port!r}.")
        self._host, self._port = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]"), port
        self._access = Access(self._host)
        self.limits = limits or ServerLimits()
        self._silent: dict[object, asyncio.TimerHandle] = {}

    @property
    def has_token(self) -> bool:
        return self._access.has_token

    def close(self) -> None:
        """Stop listening, drop the clients and close their environments."""
        if not self._background.is_closed:
            self._background.run(self._stop())
            self._background.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen(self, routes: Iterable[web.RouteDef]) -> None:
        allow_open_files(_FILES_PER_CONNECTION * self.limits.connections + 256)
        self._background = BackgroundLoop("gym-agents-server")
        try:
            self._background.run(self._start(routes))
        except (OSError, UnicodeError) as error:
            self._background.close()
            number = getattr(error, "errno", None) or 0
            cause = os.strerror(number) if number > 0 else "no such address"
            raise InputError(f"Cannot listen on {self._host} port {self._port}: {cause}.") from None

    async def _dismiss_clients(self) -> None:
        """End all play, and return when the environments are closed."""
        raise NotImplementedError

    async def _start(self, routes: Iterable[web.RouteDef]) -> None:
        app = web.Application(middlewares=[self._guard], client_max_size=self.limits.message_bytes)
        app.add_routes([web.get("/health", _health), *routes])
        self._runner = web.AppRunner(app, access_log=None, logger=_http_log, shutdown_timeout=1)
        await self._runner.setup()
        loop = asyncio.get_running_loop()
        self._port_server = await loop.create_server(self._accept, self._host, self._port, backlog=1024)
        host = f"[{self._host}]" if ":" in self._host else self._host
        self.url = f"http://{host}:{self._port_server.sockets[0].getsockname()[1]}"

    async def _stop(self) -> None:
        self._port_server.close()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._dismiss_clients(), _CLOSING_SECONDS)
        await self._runner.cleanup()

    def _accept(self) -> web.RequestHandler:
        assert self._runner.server is not None
        connection = self._runner.server()
        wait = min(GREETING_SECONDS, self.limits.idle_seconds)
        self._silent[connection] = asyncio.get_running_loop().call_later(wait, self._drop, connection)
        return connection

    def _drop(self, connection: web.RequestHandler) -> None:
        del self._silent[connection]
        connection.force_close()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        response: web.StreamResponse
        if refusal := self._access.refusal(request.headers, is_public=request.path == "/health"):
            status, reason = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            response = web.Response(status=status, text=reason, headers=challenge)
        else:
            if deadline := self._silent.pop(request.protocol, None):
                deadline.cancel()
            try:
                response = await handler(request)
            except web.HTTPException as error:
                response = web.Response(status=error.status, text=error.text)
        # A connection carries one request, so none can linger outside the limits.
        response.force_close()
        return response


async def _health(request: web.Request) -> web.Response:
    return web.json_response({"status": "healthy"})
