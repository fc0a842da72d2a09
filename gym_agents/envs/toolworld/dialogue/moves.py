"""What the two seats can do. Confirming, accepting and declining are tool calls; all other text is talk."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from gym_agents.core.actions import ToolCall, parse_tool_call
from gym_agents.core.errors import InvalidAction, unknown_name
from gym_agents.worlds.world import World

CONFIRM = "confirm_with_customer"
_MOST_CALLS = 100
_MEANT_AS_CALL = re.compile(r"""^(```\w*\s*)?\[?\s*\{|<tool_call>|["'](arguments|parameters)["']\s*:""")
_NAMED = re.compile(r"""^(\w+)\(|["']name["']\s*:\s*["'](\w+)["']""")


def _schema(name: str, description: str, required: list[str], **properties: Any) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "parameters": parameters}


_CALL = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
    "required": ["name", "arguments"],
}
CONFIRM_SCHEMA = _schema(
    CONFIRM,
    "Ask the customer for a yes or no. A yes allows each of the listed calls once.",
    ["summary"],
    summary={"type": "string", "description": "what you will do, in plain words"},
    calls={"type": "array", "items": _CALL, "description": "the exact calls that will change data"},
)
_MESSAGE = {"type": "string", "description": "what you say to the agent"}
CUSTOMER_SCHEMAS = (
    _schema("accept", "Say yes when the agent asks for your confirmation.", [], message=_MESSAGE),
    _schema("decline", "Say no when the agent asks for your confirmation.", [], message=_MESSAGE),
)


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the customer has to reply to."""

    kind: Literal["opening", "talk", "confirmation", "ending"]
    text: str = ""
    calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True, slots=True)
class Response:
    """A customer's move."""

    text: str = ""
    accepts: bool | None = None
    """The answer to a confirmation; `None` for talk."""

    def __str__(self) -> str:
        if self.accepts is None:
            return self.text
        arguments = {"message": self.text} if self.text else {}
        return str(ToolCall("accept" if self.accepts else "decline", arguments))


def read_agent_move(action: str, world: World) -> Prompt | ToolCall:
    """Give what the agent puts to the customer, or its call of one of the world's tools."""
    if not action:
        raise InvalidAction("Write a message to the customer, or call a tool.")
    names = [CONFIRM, *(schema["name"] for schema in world.schemas)]
    if not _is_meant_as_call(action, names):
        return Prompt("talk", action)
    call = parse_tool_call(action)
    if call.name == CONFIRM:
        return _confirmation(call.arguments, world)
    if call.name not in names:
        raise InvalidAction(f"{unknown_name('tool', call.name, names)} To talk, reply in plain text.")
    return call


def read_response(action: str, prompt: Prompt) -> Response:
    """A bare "yes" or "no" also answers a confirmation. "Yes, but..." does not, since it may mean either."""
    call = parse_tool_call(action) if _is_meant_as_call(action, ("accept", "decline")) else None
    if prompt.kind != "confirmation":
        if call or not action:
            raise InvalidAction("No confirmation is asked for. Reply to the agent in plain text.")
        return Response(action)
    if (word := action.casefold().rstrip(".!")) in ("yes", "no"):
        return Response(accepts=word == "yes")
    if call is None or call.name not in ("accept", "decline"):
        raise InvalidAction(
            'Call accept or decline, as in {"name": "decline", "arguments": {"message": "..."}}.'
        )
    message = call.arguments.get("message") or ""
    if not isinstance(message, str) or call.arguments.keys() - {"message"}:
        raise InvalidAction(f"{call.name} takes only a message, as text.")
    return Response(message.strip(), call.name == "accept")


def _is_meant_as_call(action: str, tools: Collection[str]) -> bool:
    """A botched call must get an error and not go to the customer. A quoted row with a name is talk."""
    named = (called or quoted for called, quoted in _NAMED.findall(action))
    return bool(_MEANT_AS_CALL.search(action)) or any(name in tools for name in named)


def _confirmation(arguments: dict[str, Any], world: World) -> Prompt:
    for name in sorted(arguments.keys() - {"summary", "calls"}):
        raise InvalidAction(unknown_name("argument", name, ["summary", "calls"]))
    summary, listed = arguments.get("summary"), arguments.get("calls") or []
    if not isinstance(summary, str) or not summary.strip():
        raise InvalidAction("summary must be text that says what you will do.")
    if not isinstance(listed, list) or len(listed) > _MOST_CALLS:
        raise InvalidAction(f"calls must be a list of at most {_MOST_CALLS} calls.")
    calls = []
    for each in listed:
        if not (isinstance(each, dict) and "name" in each):
            raise InvalidAction('Each of the calls must be {"name": ..., "arguments": {...}}.')
        call = parse_tool_call(json.dumps(each))
        if call.name not in (schema["name"] for schema in world.schemas):
            raise InvalidAction(unknown_name("tool", call.name, world.tools))
        # Listing a look-up or `finish` does no harm.
        if call.name in world.tools and world.tools[call.name].writes:
            try:
                world.tools[call.name].read(call.arguments)
            except InvalidAction as error:
                raise InvalidAction(f"In the call of {call.name}: {error}") from None
            calls.append(call)
    return Prompt("confirmation", summary.strip(), tuple(calls))
