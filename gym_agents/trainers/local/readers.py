"""The models that reward terms use: the policies, and any judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import Any

import torch

from gym_agents.core.hashing import digest
from gym_agents.models.hf.model import HFModel
from gym_agents.models.naming import Hosting, name_model
from gym_agents.models.protocol import Message, Model, Request
from gym_agents.rollout.players import SHARED, policy_of
from gym_agents.trainers.local.update import measure, micro_batches
from gym_agents.trainers.rewards.term import Continuation
from gym_agents.trainers.rows import Row


@dataclass(frozen=True, slots=True)
class HFReader:
    """A `Reader`. It computes no gradient."""

    model: HFModel
    budget: int

    @property
    def context_length(self) -> int:
        return self.model.context_length

    def prompt_ids(self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]]) -> Sequence[int]:
        return self.model.template.prompt(Request(messages, tools))[0]

    def spelt(self, messages: Sequence[Message], reply: str) -> Continuation:
        tokens = self.model.template.demonstrate(Request(messages), reply).tokens
        assert tokens is not None
        return tokens.added, tokens.sampled

    def logprobs(self, continuations: Sequence[Continuation]) -> list[list[float]]:
        return [logprobs for logprobs, _ in measure(self.model, _rows(continuations), 1.0, self.budget)]

    def doubts(self, continuations: Sequence[Continuation]) -> list[list[list[float]]]:
        rows, found = _rows(continuations), {}
        for batch in micro_batches(rows, self.budget, as_tree=self.model.uses_tree):
            with torch.no_grad():
                predictions = self.model.predict(batch)
                chances = predictions.distinct.float().softmax(-1)
                entropies = torch.special.entr(chances).sum(-1, keepdim=True) / log(chances.shape[-1])
                doubts = torch.cat([entropies, chances.topk(2).values], -1)[predictions.places]
            for row, own in zip(batch, doubts.split([sum(row.mask) for row in batch]), strict=True):
                found[id(row)] = own.tolist()
        return [found[id(row)] for row in rows]


class LocalModels:
    def __init__(self, policies: Mapping[str, HFModel], device: str, budget: int) -> None:
        self._policies, self._device, self._budget = policies, device, budget
        self._judges: dict[str, Model] = {}

    def policy(self, player: str) -> HFReader:
        return HFReader(self._policies[policy_of(player) or SHARED], self._budget)

    def named(self, name: str, base_url: str | None, hosting: Mapping[str, Any]) -> Model:
        key = digest((name, base_url, hosting))
        if key not in self._judges:
            named = name_model(name, base_url=base_url, device=self._device, hosting=Hosting(**hosting))
            # A resumed run loads its judge at another step, which must not move torch's random state.
            with torch.random.fork_rng(devices=[]):
                self._judges[key] = named.load()
        return self._judges[key]

    def reader(self, name: str) -> HFReader:
        model = self.named(name, None, {})
        assert isinstance(model, HFModel)
        return HFReader(model, self._budget)


def _rows(continuations: Sequence[Continuation]) -> list[Row]:
    return [Row.of_reply(context, reply) for context, reply in continuations]
