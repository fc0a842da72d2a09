"""Tool worlds over MCP: each task has a URL to hand to an agent, and is graded in this process."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any, Self

from gym_agents.core.actions import ToolCall
from gym_agents.core.episode import Episode
from gym_agents.core.errors import InfrastructureError, InputError, require_extra
from gym_agents.serve.background import BackgroundLoop
from gym_agents.serve.limits import ServerLimits
from gym_agents.serve.mcp_listener import McpListener, secret_path
from gym_agents.serve.offer import Offer
from gym_agents.serve.tool_episode import ToolEpisode, require_tools


class ToolTask:
    """The owner's side of one served episode. Leaving its `with` block ends it and withdraws its URL."""

    def __init__(
        self, url: str, episode: ToolEpisode, background: BackgroundLoop, withdraw: Callable[[], object]
    ) -> None:
        self.url = url
        self.instructions: str = episode.instructions
        self.request: str = episode.request
        self._episode, self._background, self._withdraw = episode, background, withdraw
        self._ended = threading.Event()
        episode.on_end.append(lambda record: self._ended.set())

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the episode to end, and say whether it has."""
        return self._ended.wait(timeout)

    def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> str:
        """Make a call for the agent, such as `finish` with the answer from its last message."""
        if self._background.is_closed:
            raise InputError("The server is closed.")
        return self._background.run(self._episode.call(ToolCall(name, dict(arguments or {})))).text

    def grade(self) -> Episode:
        """Give the graded episode. One that is still running ends here, truncated and unsolved."""
        return self._episode.record or self._background.run(self._episode.end())

    def close(self) -> None:
        self.grade()
        self._withdraw()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ToolServer(McpListener):
    """Listens as soon as it is made, and until `close`. Only `open` starts an episode: no client can.

    A host other than loopback needs a token in `GYM_AGENTS_TOKEN`.
    """

    def __init__(
        self,
        env: str,
        options: Mapping[str, Any] | None = None,
        *,
        split: str | None = None,
        host: str = "127.0.0.1",
        port: int = 0,
        limits: ServerLimits | None = None,
    ) -> None:
        super().__init__(host, port, limits)
        self._offer = _tool_offer(env, options, split)
        self._running: set[ToolEpisode] = set()
        self._opening = 0
        self._listen_for_calls()

    def open(self, seed: int, attempt: int = 0, *, path: str | None = None) -> ToolTask:
        """Start a task. Unless a `path` is given, its URL cannot be guessed from another task's."""
        if self._background.is_closed:
            raise InputError("The server is closed.")
        path = secret_path() if path is None else f"/{path.strip('/')}"
        return self._background.run(self._open(seed, attempt, path))

    async def _open(self, seed: int, attempt: int, path: str) -> ToolTask:
        if len(self._running) + self._opening >= self.limits.connections:
            raise InfrastructureError(f"The server is full: it holds {self.limits.connections} episodes.")
        self._opening += 1
        try:
            episode = await ToolEpisode.open(self._offer, seed, attempt, self.limits)
        finally:
            self._opening -= 1
        if path in self._served or path == "/health":
            await episode.end()
            raise InputError(f"The path {path} is in use.")
        self._running.add(episode)
        episode.on_end.append(lambda record: self._running.discard(episode))
        server = self._served[path] = self._protocol.sdk_server(episode, self.limits)

        def withdraw() -> None:
            if self._served.get(path) is server:
                del self._served[path]

        return ToolTask(f"{self.url}{path}", episode, self._background, withdraw)

    async def _dismiss_clients(self) -> None:
        await asyncio.gather(*(episode.end("The server was stopped.") for episode in list(self._running)))


async def serve_on_stdio(
    env: str,
    options: Mapping[str, Any],
    split: str | None,
    seed: int,
    limits: ServerLimits,
    on_end: Callable[[Episode], object],
) -> Episode:
    """Serve one task to the program that started this process, until it closes standard input."""
    # Standard output is the protocol's. Once that runs, the SDK keeps stray prints out of it.
    with contextlib.redirect_stdout(sys.stderr):
        episode = await ToolEpisode.open(_tool_offer(env, options, split), seed, 0, limits)
    from gym_agents.serve.mcp_protocol import answer_on_stdio, sdk_server

    episode.on_end.append(on_end)
    try:
        await answer_on_stdio(sdk_server(episode, limits))
    finally:
        record = await episode.end()
    return record


def _tool_offer(env: str, options: Mapping[str, Any] | None, split: str | None) -> Offer:
    require_extra("mcp", "mcp")
    offer = Offer(env, options, [split] if split else [])
    require_tools(offer)
    return offer
