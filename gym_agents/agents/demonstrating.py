"""The oracle's moves, or stored ones, in a model's own tokens."""

from dataclasses import dataclass

from gym_agents.agents.chat import reply_of, request_of
from gym_agents.agents.context.companions import Companions
from gym_agents.agents.context.player import Player
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import Reply, View
from gym_agents.core.errors import ContextOverflow, InputError
from gym_agents.models.protocol import Completion, Message, Request, Sampling, require_room
from gym_agents.models.template import ChatTemplate


class DemonstratingAgent:
    """Plays the oracle, and records the ids that a `ChatAgent` would have had if it had replied so."""

    def __init__(
        self,
        template: ChatTemplate,
        context_length: int,
        prompt: Prompt | None = None,
        max_tokens: int | None = None,
    ) -> None:
        self._template, self._context_length, self._prompt = template, context_length, prompt or Prompt()
        self._max_tokens = max_tokens
        require_imitable(self._prompt)

    async def act(self, view: View) -> Reply:
        return self.demonstrate(view, await view.oracle())

    def demonstrate(self, view: View, text: str) -> Reply:
        script = _Script(self._template, self._context_length, text)
        if self._prompt.context or self._prompt.help:
            return self._by_strategy(view, script)
        request = request_of(view, Sampling(), self._prompt)
        return reply_of(view, request, script.complete(request), self._prompt)

    async def close(self) -> None:
        """There is nothing to release."""

    def _by_strategy(self, view: View, script: "_Script") -> Reply:
        """Leave the room for a reply that sampling will leave, or more if this one needs it."""
        alone = self._template.demonstrate(Request([Message("user", "")], view.tools), script.text).tokens
        assert alone is not None
        context, needed = self._prompt.context, max(self._max_tokens or 0, len(alone.sampled))
        if context and needed >= min(context.budget, self._context_length):
            raise ContextOverflow(f"The reply alone needs {needed} tokens.")
        player = Player(script, Sampling(max_tokens=needed), self._prompt.without_help(), Companions())
        playing = player.act(view)
        try:
            # A script never waits, so this needs no event loop, and works inside one.
            playing.send(None)
        except StopIteration as finished:
            reply: Reply = finished.value
            if not reply.asides:
                return reply
        playing.close()
        raise InputError(
            "The context strategy needs more than a move, which is all that can be demonstrated."
        )


def require_imitable(prompt: Prompt) -> None:
    if prompt.context and not prompt.context.imitable:
        own = ":" in prompt.context.name
        raise InputError(
            f"The {prompt.context.name} context cannot be imitated, since a demonstration holds only moves. "
            + ("If it needs no more, set `imitable = True` on the function. " if own else "")
            + "Use a rejection stage, or imitate in another recipe and start from its checkpoint."
        )


@dataclass(frozen=True, slots=True)
class _Script:
    """A model that has one reply."""

    template: ChatTemplate
    context_length: int
    text: str

    def complete(self, request: Request) -> Completion:
        completion = self.template.demonstrate(request, self.text)
        assert completion.tokens is not None
        kept = 0 if completion.new_context else len(request.context_ids)
        require_room(kept + len(completion.tokens.added + completion.tokens.sampled), self.context_length)
        return completion

    async def generate(self, request: Request) -> Completion:
        return self.complete(request)

    async def close(self) -> None:
        """There is nothing to release."""
