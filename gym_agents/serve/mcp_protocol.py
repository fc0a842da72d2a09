"""One episode's tools as a server of the official MCP SDK, and the two transports that carry it."""

import asyncio
from collections.abc import MutableMapping
from typing import Any, Protocol

from aiohttp import web
from mcp import MCPError, stdio_server, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from gym_agents.agents.own.task import Answer
from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InfrastructureError, unknown_name
from gym_agents.core.version import VERSION
from gym_agents.serve.limits import ServerLimits

_PROMPT = "task"


class Served(Protocol):
    """An episode, as far as its client may know it."""

    name: str
    instructions: str
    request: str
    tools: list[Any]

    async def call(self, call: ToolCall) -> Answer: ...


def sdk_server(episode: Served, limits: ServerLimits) -> Server[Any]:
    """The world's tools and no others. The task is in the server's instructions, and is also a prompt."""
    briefing = f"{episode.instructions}\n\n{episode.request}".strip()
    tools = [
        types.Tool(name=tool["name"], description=tool.get("description"), input_schema=tool["parameters"])
        for tool in episode.tools
    ]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        call = ToolCall(params.name, params.arguments or {})
        if len(str(call)) > limits.message_bytes:
            raise MCPError(types.INVALID_PARAMS, f"A call may have {limits.message_bytes:,} bytes.")
        try:
            result = await episode.call(call)
        except InfrastructureError as error:
            # Not a tool's error, which the model would be shown as its own mistake.
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        text = result.text.encode("utf-8", "replace").decode()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=result.is_error)

    async def list_prompts(context: object, params: object) -> types.ListPromptsResult:
        prompt = types.Prompt(name=_PROMPT, description="The rules, and the request to carry out.")
        return types.ListPromptsResult(prompts=[prompt])

    async def get_prompt(context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != _PROMPT:
            raise MCPError(types.INVALID_PARAMS, unknown_name("prompt", params.name, [_PROMPT]))
        message = types.PromptMessage(role="user", content=types.TextContent(text=briefing))
        return types.GetPromptResult(messages=[message])

    return Server(
        episode.name,
        version=VERSION,
        instructions=briefing,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def answer_on_stdio(server: Server[Any]) -> None:
    """Serve until the client closes standard input."""
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def answer_over_http(server: Server[Any], request: web.Request, body: bytes) -> web.Response:
    """Hand one request to the SDK's ASGI transport.

    The URL names the episode, so the transport keeps no session and needs no stream.
    """
    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": b"",
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
    }
    incoming: asyncio.Queue[MutableMapping[str, Any]] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    sent: list[MutableMapping[str, Any]] = []

    async def send(event: MutableMapping[str, Any]) -> None:
        sent.append(event)

    transport = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=len(body) + 1
    )
    async with transport.run():
        await transport.handle_request(scope, incoming.get, send)
    start, *parts = sent
    return web.Response(
        status=start["status"],
        headers=[(name.decode("latin-1"), value.decode("latin-1")) for name, value in start["headers"]],
        body=b"".join(part.get("body", b"") for part in parts),
    )
