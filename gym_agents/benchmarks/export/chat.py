"""Turns a seat's turns back into the conversations that it was shown, for fine-tuning."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from gym_agents.agents.context.page import record_of, shown_in
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import CRASH, View
from gym_agents.core.actions import ToolCall, extract_action, parse_tool_call
from gym_agents.core.episode import HELPED, Seat, Turn
from gym_agents.core.errors import InvalidAction
from gym_agents.core.schema import validate
from gym_agents.models.protocol import Message

_CALL_BEGINS = re.compile(r"<action>|<tool_call>|```|\{")


@dataclass(slots=True)
class _Conversation:
    messages: list[Message]
    taught: set[int]
    """The places of the replies to learn from."""
    has_tools: bool


def prompt_from(recorded: Mapping[str, Any] | None) -> Prompt:
    """Keep only the wording, so that reading a run loads no strategy of its author's."""
    wording = {name: (recorded or {}).get(name) for name in ("system", "template", "history")}
    return validate(Prompt, {name: each for name, each in wording.items() if each is not None}, "The prompt")


def chat_records(
    seat: Seat, turns: Sequence[Turn], prompt: Prompt, *, arguments_as_text: bool
) -> Iterator[dict[str, Any]]:
    """Give a record for each context: a call that extends an earlier one is joined to it."""
    conversations: list[_Conversation] = []
    has_crashed = False
    for index, turn in enumerate(turns):
        shown, has_tools = _shown(seat, turns[:index], turn, prompt)
        own = next((each for each in reversed(conversations) if _extends(shown, each.messages)), None)
        if own is None:
            conversations.append(own := _Conversation([], set(), has_tools))
        own.messages = [*shown, Message("assistant", turn.reply, turn.extras)]
        has_crashed |= CRASH in turn.extras
        if turn.valid and not (turn.extras.get(HELPED) or has_crashed):
            own.taught.add(len(shown))
    for each in conversations:
        if each.taught:
            tools = seat.tools if each.has_tools else ()
            record = {"messages": list(_wire(each, {tool["name"] for tool in tools}, arguments_as_text))}
            yield record | ({"tools": [{"type": "function", "function": t} for t in tools]} if tools else {})


def _shown(seat: Seat, earlier: Sequence[Turn], turn: Turn, prompt: Prompt) -> tuple[list[Message], bool]:
    if (recorded := prompt.recorded(seat, earlier, turn)) is not None:
        return recorded, bool(record_of(turn)["acting"])
    if turn.action is None:
        return [Message("user", shown_in(turn))], False
    moves = [] if prompt.is_whole else [each for each in earlier if each.action is not None]
    # The text that a template gave is on record, so it is not rendered again.
    view = View(turn.seat, seat.briefing, seat.tools, moves, shown_in(turn), {}, 0, _ask, _ask, _ask)
    return prompt.model_copy(update={"template": None}).messages(view)[0], True


def _ask() -> NoReturn:
    raise AssertionError("A prompt asks nothing of the environment.")


def _extends(messages: Sequence[Message], start: Sequence[Message]) -> bool:
    pairs = zip(messages, start, strict=False)
    return len(messages) > len(start) and all((a.role, a.content) == (b.role, b.content) for a, b in pairs)


def _wire(conversation: _Conversation, tools: set[str], arguments_as_text: bool) -> Iterator[dict[str, Any]]:
    open_call: str | None = None
    for place, message in enumerate(conversation.messages):
        if message.role != "assistant":
            role = "system" if message.role == "system" else "tool" if open_call else "user"
            answering = {"tool_call_id": open_call} if open_call else {}
            yield {"role": role, "content": message.content, **answering}
            continue
        wired: dict[str, Any] = {"role": "assistant", "content": message.content}
        call = _call_in(message.content, tools)
        # Mistral's templates take only ids of nine letters and digits.
        open_call = f"call{place:05}" if call else None
        if call:
            arguments = (
                json.dumps(call.arguments, ensure_ascii=False) if arguments_as_text else call.arguments
            )
            function = {"name": call.name, "arguments": arguments}
            wired["content"] = message.extras.get("content") or _before_call(message.content)
            wired["tool_calls"] = [{"id": open_call, "type": "function", "function": function}]
        yield wired if place in conversation.taught else wired | {"weight": 0}


def _call_in(reply: str, tools: set[str]) -> ToolCall | None:
    try:
        call = parse_tool_call(extract_action(reply)) if tools else None
    except InvalidAction:
        return None
    return call if call and call.name in tools else None


def _before_call(reply: str) -> str:
    thought, closed, rest = reply.rpartition("</think>")
    return (thought + closed + _CALL_BEGINS.split(rest, maxsplit=1)[0]).strip()
