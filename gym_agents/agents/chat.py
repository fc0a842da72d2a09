"""A model as an agent."""

from dataclasses import asdict
from typing import Any

from gym_agents.agents.context.companions import Companions
from gym_agents.agents.context.player import Player
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import SHOWN, Reply, View
from gym_agents.core.errors import InputError
from gym_agents.models.protocol import Completion, Model, Request, Sampling


class ChatAgent:
    """Shows a model the instructions and the history, and passes on its reply.

    With `constrained`, the reply is one of `info["choices"]` in each turn that has some. Agents that share
    `companions` share the frozen models that their prompts name.
    """

    def __init__(
        self,
        model: Model,
        sampling: Sampling | None = None,
        prompt: Prompt | None = None,
        *,
        constrained: bool = False,
        companions: Companions | None = None,
    ) -> None:
        self.model, self.sampling, self.prompt = model, sampling or Sampling(), prompt or Prompt()
        self.constrained = constrained
        self._companions, self._player = companions or Companions(), None
        context = self.prompt.context
        if constrained and context and context.name in ("archive", "fold", "curator"):
            raise InputError(f"A model that is held to the choices cannot use the {context.name} context.")
        if self.prompt.context or self.prompt.help:
            self._player = Player(model, self.sampling, self.prompt, self._companions)

    def with_model(self, model: Model) -> "ChatAgent":
        """Give this agent over another model. A wrapper must pass on `template` and `context_length`."""
        return ChatAgent(
            model, self.sampling, self.prompt, constrained=self.constrained, companions=self._companions
        )

    @property
    def settings(self) -> dict[str, Any]:
        """What a run records, so that it is not resumed with another model."""
        prompt = self.prompt.model_dump(exclude_defaults=True)
        sampling = asdict(self.sampling) | ({"constrained": True} if self.constrained else {})
        return {**getattr(self.model, "settings", {}), **sampling, **({"prompt": prompt} if prompt else {})}

    async def act(self, view: View) -> Reply:
        choices = tuple(view.info.get("choices") or ()) if self.constrained else ()
        if self._player:
            return await self._player.act(view, choices)
        request = request_of(view, self.sampling, self.prompt, choices)
        return reply_of(view, request, await self.model.generate(request), self.prompt)

    async def close(self) -> None:
        await self.model.close()
        if self._player:
            await self._player.close()


def request_of(view: View, sampling: Sampling, prompt: Prompt, choices: tuple[str, ...] = ()) -> Request:
    messages, goes_on = prompt.messages(view)
    context_ids: list[int] = []
    if goes_on and view.history and view.history[-1].tokens:
        for turn in view.history:
            if turn.tokens and turn.context == view.history[-1].context:
                context_ids += turn.tokens.added + turn.tokens.sampled
    return Request(messages, view.tools, sampling, view.seed, context_ids, choices)


def reply_of(view: View, request: Request, completion: Completion, prompt: Prompt) -> Reply:
    is_new = completion.new_context or (completion.tokens is not None and not request.context_ids)
    context = view.history[-1].context + is_new if view.history else 0
    shown = prompt.word(view)
    extras = completion.extras if shown == view.observation else {**completion.extras, SHOWN: shown}
    return Reply(completion.text, context, completion.tokens, extras)
