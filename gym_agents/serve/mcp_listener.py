"""An HTTP server with an MCP server behind each of its paths."""

import asyncio
import secrets
from typing import Any

from aiohttp import web

from gym_agents.core.errors import require_extra
from gym_agents.serve.limits import ServerLimits
from gym_agents.serve.listener import Listener


class McpListener(Listener):
    def __init__(self, host: str, port: int, limits: ServerLimits | None) -> None:
        super().__init__(host, port, limits)
        require_extra("mcp", "mcp")
        from gym_agents.serve import mcp_protocol

        self._protocol = mcp_protocol
        self._served: dict[str, Any] = {}
        """The SDK's server for each path."""
        self._requests = 0

    def _listen_for_calls(self) -> None:
        self._listen([web.route("*", "/{path:.*}", self._answer)])

    async def _answer(self, request: web.Request) -> web.Response:
        server = self._served.get(request.path.rstrip("/") or "/")
        if server is None:
            return web.Response(status=404, text="No task is served here.")
        if request.method != "POST":
            return web.Response(status=405, text="Only POST is served.", headers={"Allow": "POST"})
        if self._requests >= self.limits.connections:
            return web.Response(status=503, text="The server is full.")
        self._requests += 1
        try:
            body = await asyncio.wait_for(request.read(), self.limits.idle_seconds)
            return await self._protocol.answer_over_http(server, request, body)
        except (TimeoutError, ConnectionError):
            return web.Response(status=408, text="The request did not arrive.")
        finally:
            self._requests -= 1


def secret_path() -> str:
    return f"/{secrets.token_urlsafe(16)}/mcp"
