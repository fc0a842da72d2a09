"""From a model's raw reply to an action, and from an action to a tool call."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

from gym_agents.core.errors import InvalidAction

CALL_FORMAT = '{"name": "tool", "arguments": {...}}'

# Bounds the work spent on a reply that is full of braces.
_MAX_OBJECTS_TRIED = 64


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A tool's name and its arguments."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        """The call as a reply. `<` is escaped, so that an argument is never taken for a tag."""
        call = {"name": self.name, "arguments": self.arguments}
        return json.dumps(call, ensure_ascii=False).replace("<", "\\u003c")


def extract_action(reply: str) -> str:
    """Drop `<think>` blocks, then take the last `<action>` block if there is one."""
    text = _without_thoughts(reply)
    before, closed, _ = text.rpartition("</action>")
    if closed and "<action>" in before:
        text = before.rpartition("<action>")[2]
    return text.strip()


def _without_thoughts(reply: str) -> str:
    # Some chat templates open the block themselves, so the reply only closes it.
    head, closed, tail = reply.partition("</think>")
    if closed and "<think>" not in head:
        reply = tail
    kept = []
    position = 0
    while (opening := reply.find("<think>", position)) != -1:
        kept.append(reply[position:opening])
        closing = reply.find("</think>", opening)
        if closing == -1:
            return "".join(kept)
        position = closing + len("</think>")
    return "".join(kept) + reply[position:]


def parse_tool_call(action: str) -> ToolCall:
    """Read the one tool call in an action: bare, fenced or in `<tool_call>`.

    Raises `InvalidAction` with a message meant for the agent.
    """
    calls = [value for value in _json_objects(_marked_part(action)) if "name" in value]
    # Beside a call with arguments, an object that merely has a name is a row that the reply quotes.
    calls = [value for value in calls if "arguments" in value or "parameters" in value] or calls
    if not calls:
        raise InvalidAction(f"Reply with a tool call: {CALL_FORMAT}")
    if len(calls) > 1:
        raise InvalidAction("Make one tool call a turn.")
    name = calls[0]["name"]
    arguments = calls[0].get("arguments", calls[0].get("parameters"))
    if not isinstance(name, str):
        raise InvalidAction('"name" must be the name of a tool.')
    if arguments is None or arguments == "":
        arguments = {}
    elif isinstance(arguments, str):
        arguments = _decode_or_none(arguments)
    if not isinstance(arguments, dict):
        raise InvalidAction('"arguments" must be a JSON object.')
    return ToolCall(name, arguments)


def _marked_part(action: str) -> str:
    """Skip the prose before a tag or a fence, since it may quote other JSON."""
    if action.lstrip().startswith("{"):
        return action
    for mark in ("<tool_call>", "```"):
        _, found, rest = action.partition(mark)
        if found and rest.removeprefix("json").lstrip().startswith("{"):
            return rest
    return action


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)


def _decode_or_none(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def _json_objects(text: str) -> list[dict[str, Any]]:
    objects: list[dict[str, Any]] = []
    position = 0
    for _ in range(_MAX_OBJECTS_TRIED):
        start = text.find("{", position)
        if start == -1:
            break
        try:
            value, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            # Looking inside a broken call would take its arguments for the call.
            if not objects and text[start + 1 : start + 40].lstrip().startswith(('"name"', '"arguments"')):
                cause = error.msg if isinstance(error, json.JSONDecodeError) else "a value is out of range"
                raise InvalidAction(f"The tool call is not valid JSON: {cause}.") from None
            position = start + 1
        else:
            objects.append(value)
    return objects
