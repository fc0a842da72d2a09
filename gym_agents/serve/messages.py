"""OpenEnv's frames and schemas."""

import enum
import json
from dataclasses import dataclass
from typing import Any

from gym_agents.core.errors import unknown_name

BRIEFING = ("instructions", "tools")
"""These keys of `info` travel in the observation, since that is all that most clients show a model."""

_TEXT = {"type": "string"}
SCHEMAS = {
    # Clients fill a lone required field with a model's plain reply, and take the title `Action` to mean MCP.
    "action": {
        "title": "TextAction",
        "type": "object",
        "properties": {"action": _TEXT | {"description": "Your reply, as the instructions describe it."}},
        "required": ["action"],
    },
    "observation": {
        "title": "TextObservation",
        "type": "object",
        "properties": {
            "text": _TEXT,
            "instructions": _TEXT | {"description": "The rules of play, until the first move."},
            "tools": {"type": "array", "items": {"type": "object"}},
            "seat": _TEXT | {"description": "In a game, the seat that sees this and moves next."},
        },
        "required": ["text"],
    },
    "state": {
        "title": "State",
        "type": "object",
        "properties": {"episode_id": {"type": ["string", "null"]}, "step_count": {"type": "integer"}},
    },
}


class Code(enum.StrEnum):
    INVALID_JSON = "INVALID_JSON"
    UNKNOWN_TYPE = "UNKNOWN_TYPE"
    VALIDATION_ERROR = "VALIDATION_ERROR"
    EXECUTION_ERROR = "EXECUTION_ERROR"
    CAPACITY_REACHED = "CAPACITY_REACHED"
    FACTORY_ERROR = "FACTORY_ERROR"
    SESSION_ERROR = "SESSION_ERROR"


class Refusal(Exception):
    """What a client is told in place of an observation."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.frame = frame("error", {"message": message, "code": code})


@dataclass(frozen=True, slots=True)
class Reset:
    seed: int | None = None
    episode_id: str | None = None
    split: str | None = None


def _plain(value: Any) -> Any:
    """Other people's environments put arrays and objects in `info`. An object is left out."""
    return value.tolist() if hasattr(value, "tolist") else None


# ASCII, because a Python string may hold half of a surrogate pair, which UTF-8 cannot.
_encode = json.JSONEncoder(separators=(",", ":"), skipkeys=True, default=_plain).encode


def frame(kind: str, data: object) -> str:
    return _encode({"type": kind, "data": data})


def read_frame(text: str | bytes) -> tuple[str, dict[str, Any]]:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(
            Code.INVALID_JSON, f"Invalid JSON: {getattr(error, 'msg', 'it cannot be read')}."
        ) from None
    if not isinstance(message, dict) or not isinstance(data := message.get("data", {}), dict):
        raise Refusal(Code.VALIDATION_ERROR, 'A message is {"type": "...", "data": {...}}.')
    kind, kinds = message.get("type"), ("reset", "step", "state", "close")
    if kind not in kinds:
        raise Refusal(Code.UNKNOWN_TYPE, unknown_name("message type", kind, kinds))
    return kind, data


def read_reset(data: dict[str, Any]) -> Reset:
    for name in data.keys() - Reset.__slots__:
        raise Refusal(Code.VALIDATION_ERROR, unknown_name("reset field", name, Reset.__slots__))
    reset = Reset(**data)
    if reset.seed is not None and not (type(reset.seed) is int and 0 <= reset.seed < 2**128):
        raise Refusal(Code.VALIDATION_ERROR, "The seed must be a whole number from 0 to 2**128 - 1.")
    for name, value in (("episode_id", reset.episode_id), ("split", reset.split)):
        if value is not None and not (isinstance(value, str) and len(value) <= 255):
            raise Refusal(Code.VALIDATION_ERROR, f"The {name} must be text of at most 255 characters.")
    return reset


def read_action(data: dict[str, Any]) -> str:
    """Some clients decode a reply that happens to be JSON, such as `7` or a tool call. That is undone."""
    is_wrapped = "action" in data and data.keys() <= {"action", "metadata"}
    action = data["action"] if is_wrapped else data
    if isinstance(action, str):
        return action
    # As in `ToolCall`, so that an argument is never taken for a tag.
    return json.dumps(action, ensure_ascii=False).replace("<", "\\u003c")
