"""An episode's own loopback server. It is the proxy of that episode's browser context.

The browser sends it every request that is not for an allowed origin. It answers those for `ORIGIN` from the
episode's site, and refuses the rest without connecting anywhere. So every episode sees its site at the same
address, with no port in it, and redirects, workers and web sockets are held to the same rule as pages.
"""

import asyncio
import logging
import mimetypes
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from gym_agents.envs.web.site import HttpRequest, HttpResponse

ORIGIN = "http://site.localhost"
Served = Callable[[HttpRequest], Awaitable[HttpResponse]] | Path | None

_SILENT = logging.Logger("gym_agents.web.serving", logging.CRITICAL)


class Gateway:
    """Serves a site or a folder, to the one browser context that knows `key`."""

    def __init__(self) -> None:
        self.key = secrets.token_hex(12)
        """It ends the User-Agent header. A header of our own would make the browser ask for CORS."""
        self._socket: asyncio.Server | None = None
        self._site: Served = None

    def serve(self, site: Served) -> None:
        self._site = site.resolve() if isinstance(site, Path) else site

    async def start(self) -> str:
        """Begin to listen, and give the proxy's address."""
        self._http = web.Server(self._handle, access_log=None, logger=_SILENT, max_line_size=2**17)
        self._socket = await asyncio.get_running_loop().create_server(self._http, "127.0.0.1", 0)
        return f"http://127.0.0.1:{self._socket.sockets[0].getsockname()[1]}"

    def stop(self) -> None:
        if self._socket is None:
            return
        self._socket.close()
        for connection in self._http.connections:
            connection.force_close()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        # Only a client that takes this server for its proxy puts a whole address in the request line.
        is_for_site = request.raw_path.startswith(f"{ORIGIN}/")
        if (
            self._site is None
            or not is_for_site
            or not request.headers.get("User-Agent", "").endswith(self.key)
        ):
            # "No content" leaves the browser on the page that it was on.
            is_navigation = "Upgrade-Insecure-Requests" in request.headers
            return web.Response(status=204 if is_navigation else 403)
        if isinstance(self._site, Path):
            return _file(self._site, request)
        posted = {name: value for name, value in (await request.post()).items() if isinstance(value, str)}
        response = await self._site(HttpRequest(request.method, request.path, {**request.query, **posted}))
        return web.Response(
            body=response.body.encode("utf-8", "replace"),
            status=response.status,
            content_type=response.content_type.partition(";")[0],
            charset="utf-8",
            headers={"Cache-Control": "no-store"}
            | ({"Location": response.location} if response.location else {}),
        )


def _file(folder: Path, request: web.BaseRequest) -> web.Response:
    try:
        path = (folder / request.path.lstrip("/")).resolve()
        if any(part.startswith(".") for part in path.relative_to(folder).parts):
            raise FileNotFoundError
        if path.is_dir():
            if not request.path.endswith("/"):
                address = request.url.with_path(f"{request.path}/").with_query(request.query)
                return web.Response(status=303, headers={"Location": str(address)})
            path = (path / "index.html").resolve()
        if not path.is_relative_to(folder):
            raise FileNotFoundError
        body = path.read_bytes()
    except (OSError, ValueError, RuntimeError):
        return web.Response(status=404, text="There is no such page.")
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return web.Response(body=body, content_type=kind, charset="utf-8" if _is_utf8(body) else None)


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True
