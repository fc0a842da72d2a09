"""Qwen3's chat template, as the trl package ships it, and a conversation with tools in both its forms."""

import importlib.util
from pathlib import Path

import pytest

from gym_agents import ToolCall
from gym_agents.models import Message
from tests.support.models import tiny_tokenizer

TOOLS = [
    {
        "name": "find",
        "description": "Find a café's <orders>.",
        "parameters": {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]},
    },
    {"name": "stop", "description": "Stop.", "parameters": {"type": "object", "properties": {}}},
]
NATIVE_TOOLS = [{"type": "function", "function": tool} for tool in TOOLS]
CALLS = [ToolCall("find", {"item": "crème"}), ToolCall("find", {"item": "lamp"})]
OPENING = [Message("system", "Rules."), Message("user", "Find them.")]


def qwen3_tokenizer():
    """As in Qwen3's own vocabulary, its tags are single tokens that are not special."""
    if (trl := importlib.util.find_spec("trl")) is None or trl.origin is None:
        pytest.skip("Qwen3's template comes from the trl package")
    tokenizer = tiny_tokenizer((Path(trl.origin).parent / "chat_templates" / "qwen3.jinja").read_text())
    tags = ("think", "tool_call", "tool_response")
    tokenizer.add_tokens([f"<{slash}{tag}>" for tag in tags for slash in ("", "/")])
    return tokenizer


def sampled_reply(call, thought=""):
    return (f"<think>\n{thought}\n</think>\n\n" if thought else "") + f"<tool_call>\n{call}\n</tool_call>"


def native_reply(call, thought=""):
    """The message that a server's tool and reasoning parsers make of that reply."""
    calls = [{"type": "function", "function": {"name": call.name, "arguments": call.arguments}}]
    return {"role": "assistant", "content": "", "reasoning_content": thought, "tool_calls": calls}
