"""The tools of an episode that `evaluate` is playing, over MCP, for an agent that owns its loop."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from gym_agents.agents.own.task import Answer, AsyncLiveTask, EpisodeOver, LiveTask
from gym_agents.agents.protocol import Reply
from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InputError
from gym_agents.serve.limits import ServerLimits
from gym_agents.serve.mcp_listener import McpListener, secret_path


@contextmanager
def over_mcp(task: LiveTask | AsyncLiveTask) -> Iterator[str]:
    """Serve a task's tools on loopback until the block ends, and give the URL for an MCP client."""
    if not task.tools:
        raise InputError("This environment has no tools to serve over MCP. Move with task.step(text).")
    with _LiveServer(task) as server:
        yield f"{server.url}{server.path}"


class _LiveServer(McpListener):
    name = "gym-agents"

    def __init__(self, task: LiveTask | AsyncLiveTask) -> None:
        super().__init__("127.0.0.1", 0, ServerLimits())
        self.instructions, self.request, self.tools = task.instructions, task.request, task.tools
        self.path, self._moves = secret_path(), task.moves
        self._served[self.path] = self._protocol.sdk_server(self, self.limits)
        self._listen_for_calls()

    async def call(self, call: ToolCall) -> Answer:
        try:
            return await asyncio.wrap_future(self._moves.submit(Reply(str(call))))
        except EpisodeOver as over:
            return Answer(str(over), is_error=True)

    async def _dismiss_clients(self) -> None:
        """The episode is the runner's to end."""
