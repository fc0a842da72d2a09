"""verl's sampling servers as a model, and the agents that sit on it."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.naming import NamedAgent, name_agent
from gym_agents.agents.protocol import Agent
from gym_agents.core.episode import Tokens
from gym_agents.core.errors import InfrastructureError
from gym_agents.models.protocol import (
    DEFAULT_MAX_TOKENS,
    Completion,
    Request,
    Sampling,
    refuse_choices,
    require_room,
)
from gym_agents.rollout.players import policy_of
from gym_agents.trainers.handover import template_of
from gym_agents.trainers.recipe import Recipe

ROUTE = ContextVar("route", default="")
"""Names the episode in play. verl sends one name's requests to one server, whose cache has its context."""


class VerlModel:
    """Sends ids to verl's `LLMServerClient`, and gets ids back."""

    def __init__(self, client: Any, recipe: Recipe, config: Any) -> None:
        # A dry run checks players' names where transformers is not installed.
        import transformers

        self._client, source = client, config.actor_rollout_ref.model.path
        self.template = template_of(recipe, source)
        self.context_length: int = (
            config.actor_rollout_ref.rollout.max_model_len
            or transformers.AutoConfig.from_pretrained(source).get_text_config().max_position_embeddings
        )

    async def generate(self, request: Request) -> Completion:
        refuse_choices(request, "verl")
        added, new_context = self.template.prompt(request)
        prompt = added if new_context else [*request.context_ids, *added]
        require_room(len(prompt) + 1, self.context_length)
        sampling = request.sampling
        parameters = {
            "temperature": 1.0 if sampling.temperature is None else sampling.temperature,
            "top_p": sampling.top_p or 1.0,
            "top_k": -1,
            "repetition_penalty": 1.0,
            "max_tokens": min(sampling.max_tokens or DEFAULT_MAX_TOKENS, self.context_length - len(prompt)),
            "stop_token_ids": sorted(self.template.stop_ids),
            "seed": request.seed % (1 << 63),
            "logprobs": True,
        }
        route = ROUTE.get() or str(request.seed)
        output = await self._client.generate(route, prompt_ids=prompt, sampling_params=parameters)
        ids, logprobs = output.token_ids, output.log_probs or ()
        if not ids or len(logprobs) != len(ids) or output.stop_reason == "aborted":
            raise InfrastructureError(f"verl's sampler gave no whole reply: it was {output.stop_reason}.")
        tokens = Tokens(
            tuple(added), tuple(ids), tuple(logprobs), output.extra_fields.get("global_steps") or 0
        )
        # verl reports a reply that was cut short as completed.
        is_cut = ids[-1] not in self.template.stop_ids
        extras = {"prompt_tokens": len(prompt), "completion_tokens": len(ids), "cut": is_cut}
        return Completion(self.template.decode(ids), tokens, new_context, extras)

    async def close(self) -> None:
        """The servers are verl's."""


@dataclass(slots=True)
class Cast:
    """The agents behind a run's players."""

    model: VerlModel
    recipe: Recipe
    _others: dict[str, Agent] = field(default_factory=dict)

    def agent(self, player: str, temperature: float) -> Agent:
        if policy_of(player) is not None:
            return ChatAgent(self.model, Sampling(temperature, self.recipe.max_tokens), self.recipe.prompt)
        if player not in self._others:
            self._others[player] = outside_agent(player, self.recipe).build()
        return self._others[player]


def outside_agent(player: str, recipe: Recipe) -> NamedAgent:
    """Check the name of an agent that is not the run's own."""
    return name_agent(player, Sampling(max_tokens=recipe.max_tokens), device="cpu")
