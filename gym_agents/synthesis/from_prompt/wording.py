"""What the model is told: the format, an example, and what to mend."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from gym_agents.models.protocol import Message
from gym_agents.synthesis.proposal import Rejection


@functools.cache
def _wording() -> dict[str, Any]:
    wording: dict[str, Any] = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    return wording


def example() -> str:
    """Give the reply that the model is shown. It passes the gate."""
    return json.dumps(_wording()["example"], separators=(",", ":"))


def first_messages(text: str, tasks: int) -> list[Message]:
    brief = f"{_wording()['brief']}\nAn example, for another subject and with 3 tasks:\n{example()}"
    order = f"Design a world with {tasks} tasks for this:\n{text}\n\nReply with the JSON object alone."
    return [Message("system", brief), Message("user", order)]


def feedback(faults: Sequence[str]) -> Message:
    lines = ["The checker found these faults:", *(f"- {fault}" for fault in faults)]
    return Message("user", "\n".join([*lines, "Mend them, and reply with the whole JSON object again."]))


def with_advice(rejection: Rejection) -> str:
    return f"{rejection}. {_wording()['advice'].get(rejection.reason, '')}".strip()
