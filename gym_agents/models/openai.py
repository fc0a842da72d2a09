"""Any server that speaks the OpenAI chat-completions protocol, with native tool calls."""

import json
from collections.abc import Sequence
from typing import Any

from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InfrastructureError
from gym_agents.models.connection import Connection
from gym_agents.models.protocol import Completion, Message, Request, refuse_choices


class OpenAIModel:
    """A served model. The key comes from `OPENAI_API_KEY`, and there is no default host."""

    def __init__(
        self, name: str, base_url: str | None = None, *, retries: int = 4, timeout: float = 600.0
    ) -> None:
        self.name = name
        self._server = Connection(base_url, retries=retries, timeout=timeout)
        self.base_url = self._server.base_url
        self.settings = {"model": name, "base_url": self.base_url}

    async def generate(self, request: Request) -> Completion:
        refuse_choices(request, "openai:")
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
        status, reply = await self._server.send("chat/completions", body)
        if status != 200:
            raise self._server.refusal(status, reply, self.name)
        try:
            return _completion(json.loads(reply))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InfrastructureError(
                f"{self.base_url} sent something other than a chat completion: {self._server.excerpt(reply)}"
            ) from None

    async def close(self) -> None:
        await self._server.close()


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
