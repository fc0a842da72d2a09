"""Any environment over the OpenEnv protocol: a WebSocket at `/ws`, with one environment a connection."""

import asyncio
import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

from gym_agents.core.version import VERSION
from gym_agents.serve.limits import ServerLimits
from gym_agents.serve.listener import Listener
from gym_agents.serve.messages import SCHEMAS, Code, Refusal, read_frame
from gym_agents.serve.offer import Offer
from gym_agents.serve.table import Table

_FAREWELL_SECONDS = 2.0


class EnvServer(Listener):
    """Listens at `url` as soon as it is made, and until `close`. Port 0 takes any free one.

    A host other than loopback needs a token in `GYM_AGENTS_TOKEN`. Clients choose among `splits`, of which
    the first is the default; with none named, only `train` is served.
    """

    def __init__(
        self,
        env: str,
        options: Mapping[str, Any] | None = None,
        *,
        splits: Sequence[str] = (),
        host: str = "127.0.0.1",
        port: int = 0,
        limits: ServerLimits | None = None,
    ) -> None:
        super().__init__(host, port, limits)
        self._offer = Offer(env, options, splits)
        self._playing: dict[web.WebSocketResponse, asyncio.Event] = {}
        """Each client's socket, and whether its environment has been closed."""
        pages = {"/metadata": self._metadata, "/schema": _schema, "/ws": self._connection}
        self._listen(web.get(path, handler) for path, handler in pages.items())

    @property
    def connections(self) -> int:
        """How many clients hold a place now."""
        return len(self._playing)

    async def _metadata(self, request: web.Request) -> web.Response:
        """OpenEnv's model of this reply forbids other fields, so ours come only when asked for."""
        offer = self._offer
        about: dict[str, Any] = {
            "name": offer.name,
            "description": f"{offer.name}, served by gym-agents",
            "version": VERSION,
        }
        if "details" in request.query:
            about["details"] = {
                "seats": offer.seats if offer.is_game else None,
                "splits": offer.num_tasks,
                "has_splits": offer.has_splits,
                "repeatable": offer.repeatable,
                "fingerprint": offer.fingerprint,
                "limits": dataclasses.asdict(self.limits),
            }
        return web.json_response(about)

    async def _connection(self, request: web.Request) -> web.WebSocketResponse:
        # Compression would cost more than most steps.
        socket = web.WebSocketResponse(
            max_msg_size=self.limits.message_bytes + 1, compress=False, timeout=_FAREWELL_SECONDS
        )
        await socket.prepare(request)
        if len(self._playing) >= self.limits.connections:
            reason = f"The server is full: it holds {self.limits.connections} connections."
            await _turn_away(socket, Refusal(Code.CAPACITY_REACHED, reason), WSCloseCode.TRY_AGAIN_LATER)
            return socket
        closed = self._playing[socket] = asyncio.Event()
        table, transport = Table(self._offer), request.transport
        try:
            try:
                await self._converse(socket, table)
            finally:
                # The place is held until now, so that dropping connections cannot pile up environments.
                await table.close()
                del self._playing[socket]
                closed.set()
        except TimeoutError:
            reason = (
                f"The connection was idle for {self.limits.idle_seconds:g} s, so its episode was dropped."
            )
            await _hang_up(socket, WSCloseCode.OK, Refusal(Code.SESSION_ERROR, reason))
        except ConnectionError:
            pass
        await _hang_up(socket, WSCloseCode.OK)
        if transport is not None and transport.get_write_buffer_size():
            transport.abort()
        return socket

    async def _converse(self, socket: web.WebSocketResponse, table: Table) -> None:
        answer, read_ahead = None, None
        try:
            while True:
                async with asyncio.timeout(self.limits.idle_seconds):
                    if answer is not None:
                        await socket.send_str(answer)
                    message = await (read_ahead or socket.receive())
                if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                    return
                if self._offer.is_blocking:
                    # Only `receive` answers pings, without which the official client quits a long step.
                    read_ahead = asyncio.ensure_future(socket.receive())
                try:
                    kind, data = read_frame(message.data)
                    if kind == "close":
                        return
                    answer = await table.answer(kind, data)
                except Refusal as refusal:
                    answer = refusal.frame
        finally:
            if read_ahead is not None:
                read_ahead.cancel()
                await asyncio.gather(read_ahead, return_exceptions=True)

    async def _dismiss_clients(self) -> None:
        farewell = Refusal(Code.SESSION_ERROR, "The server is stopping.")
        playing = dict(self._playing)
        await asyncio.gather(*(_hang_up(socket, WSCloseCode.GOING_AWAY, farewell) for socket in playing))
        for closed in playing.values():
            await closed.wait()


async def _schema(request: web.Request) -> web.Response:
    return web.json_response(SCHEMAS)


async def _turn_away(socket: web.WebSocketResponse, refusal: Refusal, code: WSCloseCode) -> None:
    """Let the client ask first: the official one skips what a closed socket holds, and connects again."""
    with contextlib.suppress(TimeoutError, ConnectionError):
        async with asyncio.timeout(_FAREWELL_SECONDS):
            await socket.send_str(refusal.frame)
            await socket.receive()
    await _hang_up(socket, code)


async def _hang_up(socket: web.WebSocketResponse, code: WSCloseCode, reason: Refusal | None = None) -> None:
    with contextlib.suppress(TimeoutError, ConnectionError):
        async with asyncio.timeout(_FAREWELL_SECONDS):
            if reason is not None and not socket.closed:
                await socket.send_str(reason.frame)
            await socket.close(code=code)
