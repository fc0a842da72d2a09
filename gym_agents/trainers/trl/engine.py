"""Sampling from the vLLM engine that TRL runs, or connects to."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import Agent
from gym_agents.core.episode import Tokens
from gym_agents.core.errors import InfrastructureError, describe_error
from gym_agents.models.hf.model import HFModel
from gym_agents.models.protocol import Completion, Request, Sampling, require_room
from gym_agents.rollout.players import SHARED

_GATHER_SECONDS = 0.02


class Engine:
    """A `Model` over TRL's `VLLMGeneration`, which takes whole batches at the stage's temperature."""

    def __init__(self, generation: Any, policy: HFModel, prompt: Prompt) -> None:
        self._generation, self._template, self._prompt = generation, policy.template, prompt
        self._length = min(policy.context_length, generation.max_model_length or policy.context_length)
        self._version = 0
        self._waiting: list[tuple[list[int], asyncio.Future[Any]]] = []
        generation.generation_kwargs["stop_token_ids"] = sorted(policy.template.stop_ids)

    def publish(self, version: int, policies: Mapping[str, HFModel]) -> None:
        assert policies[SHARED].network is self._generation.model
        self._generation.sync_weights()
        self._version = version

    def agents(self, players: Iterable[str], version: int, temperature: float) -> dict[str, Agent]:
        agent = ChatAgent(self, Sampling(temperature), self._prompt)
        return {player: agent for player in players if player in ("train", "frozen")}

    async def generate(self, request: Request) -> Completion:
        added, new_context = self._template.prompt(request)
        prompt = added if new_context else [*request.context_ids, *added]
        require_room(len(prompt) + 1, self._length)
        loop = asyncio.get_running_loop()
        self._waiting.append((prompt, reply := loop.create_future()))
        if len(self._waiting) == 1:
            loop.call_later(_GATHER_SECONDS, self._sample)
        ids, logprobs = await reply
        tokens = Tokens(tuple(added), tuple(ids), tuple(each[0] for each in logprobs), self._version)
        is_cut = ids[-1] not in self._template.stop_ids
        extras = {"prompt_tokens": len(prompt), "completion_tokens": len(ids), "cut": is_cut}
        return Completion(self._template.decode(ids), tokens, new_context, extras)

    async def close(self) -> None:
        self._waiting = []

    def _sample(self) -> None:
        batch, self._waiting = [each for each in self._waiting if not each[1].done()], []
        if not batch:
            return
        try:
            _, ids, logprobs, *_ = self._generation.generate([prompt for prompt, _ in batch], None, 1)
        except Exception as error:
            for _, reply in batch:
                reply.set_exception(InfrastructureError(f"vLLM failed: {describe_error(error)}"))
            return
        for (_, reply), *sample in zip(batch, ids, logprobs, strict=True):
            reply.set_result(sample)
