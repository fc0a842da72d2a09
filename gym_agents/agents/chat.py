"""Agents that hold a conversation: a model's own, or the oracle's in a model's tokens."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from gym_agents.agents.protocol import Reply, View
from gym_agents.core.actions import parse_tool_call
from gym_agents.core.errors import InvalidAction
from gym_agents.models.protocol import Completion, Message, Model, Request, Sampling, require_room

if TYPE_CHECKING:
    from gym_agents.models.template import ChatTemplate


class ChatAgent:
    """Shows a model the instructions and the whole history, and passes on its reply."""

    def __init__(self, model: Model, sampling: Sampling | None = None) -> None:
        self.model, self.sampling = model, sampling or Sampling()

    @property
    def settings(self) -> dict[str, Any]:
        """What a run records, so that it is not resumed with another model."""
        return {**getattr(self.model, "settings", {}), **asdict(self.sampling)}

    async def act(self, view: View) -> Reply:
        return _reply(view, await self.model.generate(_request(view, self.sampling)))

    async def close(self) -> None:
        await self.model.close()


class DemonstratingAgent:
    """Plays the oracle, and records the ids that a `ChatAgent` would have had if it had replied so."""

    def __init__(self, template: "ChatTemplate", context_length: int) -> None:
        self._template, self._context_length = template, context_length

    async def act(self, view: View) -> Reply:
        request = _request(view, Sampling())
        completion = self._template.demonstrate(request, await view.oracle())
        assert completion.tokens is not None
        kept = 0 if completion.new_context else len(request.context_ids)
        require_room(kept + len(completion.tokens.added + completion.tokens.sampled), self._context_length)
        return _reply(view, completion)

    async def close(self) -> None:
        """There is nothing to release."""


def _request(view: View, sampling: Sampling) -> Request:
    messages = [Message("system", view.instructions)] if view.instructions else []
    follows_call = False
    for turn in view.history:
        messages.append(Message("tool" if follows_call else "user", turn.observation))
        messages.append(Message("assistant", turn.reply, turn.extras))
        follows_call = bool(view.tools) and _is_call(turn.action or "")
    messages.append(Message("tool" if follows_call else "user", view.observation))
    context_ids: list[int] = []
    if view.history and view.history[-1].tokens:
        for turn in view.history:
            if turn.tokens and turn.context == view.history[-1].context:
                context_ids += turn.tokens.added + turn.tokens.sampled
    return Request(messages, view.tools, sampling, view.seed, context_ids)


def _reply(view: View, completion: Completion) -> Reply:
    context = view.history[-1].context + completion.new_context if view.history else 0
    return Reply(completion.text, context, completion.tokens, completion.extras)


def _is_call(action: str) -> bool:
    try:
        parse_tool_call(action)
    except InvalidAction:
        return False
    return True
