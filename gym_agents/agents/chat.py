"""Agents that hold a conversation: a model's own, or the oracle's in a model's tokens."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from gym_agents.agents.prompt import SHOWN, Prompt
from gym_agents.agents.protocol import Reply, View
from gym_agents.models.protocol import Completion, Model, Request, Sampling, require_room

if TYPE_CHECKING:
    from gym_agents.models.template import ChatTemplate


class ChatAgent:
    """Shows a model the instructions and the history, and passes on its reply.

    With `constrained`, the reply is one of `info["choices"]` in each turn that has some.
    """

    def __init__(
        self,
        model: Model,
        sampling: Sampling | None = None,
        prompt: Prompt | None = None,
        *,
        constrained: bool = False,
    ) -> None:
        self.model, self.sampling, self.prompt = model, sampling or Sampling(), prompt or Prompt()
        self.constrained = constrained

    @property
    def settings(self) -> dict[str, Any]:
        """What a run records, so that it is not resumed with another model."""
        prompt = self.prompt.model_dump(exclude_defaults=True)
        sampling = asdict(self.sampling) | ({"constrained": True} if self.constrained else {})
        return {**getattr(self.model, "settings", {}), **sampling, **({"prompt": prompt} if prompt else {})}

    async def act(self, view: View) -> Reply:
        request = _request(view, self.sampling, self.prompt)
        if self.constrained:
            request = replace(request, choices=tuple(view.info.get("choices") or ()))
        return _reply(view, request, await self.model.generate(request), self.prompt)

    async def close(self) -> None:
        await self.model.close()


class DemonstratingAgent:
    """Plays the oracle, and records the ids that a `ChatAgent` would have had if it had replied so."""

    def __init__(self, template: "ChatTemplate", context_length: int, prompt: Prompt | None = None) -> None:
        self._template, self._context_length, self._prompt = template, context_length, prompt or Prompt()

    async def act(self, view: View) -> Reply:
        return self.demonstrate(view, await view.oracle())

    def demonstrate(self, view: View, text: str) -> Reply:
        request = _request(view, Sampling(), self._prompt)
        completion = self._template.demonstrate(request, text)
        assert completion.tokens is not None
        kept = 0 if completion.new_context else len(request.context_ids)
        require_room(kept + len(completion.tokens.added + completion.tokens.sampled), self._context_length)
        return _reply(view, request, completion, self._prompt)

    async def close(self) -> None:
        """There is nothing to release."""


def _request(view: View, sampling: Sampling, prompt: Prompt) -> Request:
    messages, goes_on = prompt.messages(view)
    context_ids: list[int] = []
    if goes_on and view.history and view.history[-1].tokens:
        for turn in view.history:
            if turn.tokens and turn.context == view.history[-1].context:
                context_ids += turn.tokens.added + turn.tokens.sampled
    return Request(messages, view.tools, sampling, view.seed, context_ids)


def _reply(view: View, request: Request, completion: Completion, prompt: Prompt) -> Reply:
    is_new = completion.new_context or (completion.tokens is not None and not request.context_ids)
    context = view.history[-1].context + is_new if view.history else 0
    shown = prompt.word(view)
    extras = completion.extras if shown == view.observation else {**completion.extras, SHOWN: shown}
    return Reply(completion.text, context, completion.tokens, extras)
