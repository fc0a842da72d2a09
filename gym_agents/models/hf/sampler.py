"""Batched sampling. Each `step` draws one token for every open sequence, and new ones may join between steps."""

import random
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from gym_agents.core.errors import InfrastructureError
from gym_agents.models.hf.attention import tree_logits
from gym_agents.models.hf.cache import PrefixCache
from gym_agents.models.hf.tree import lay_out

_NEW_TOKENS_PER_STEP = 2048


@dataclass(eq=False, slots=True)
class Generation:
    """One reply being drawn. Its own `rng` makes it independent of what else is in the batch."""

    prompt: Sequence[int]
    max_tokens: int
    stop_ids: Collection[int]
    rng: random.Random
    temperature: float = 1.0
    top_p: float = 1.0
    ids: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return len(self.ids) >= self.max_tokens or (bool(self.ids) and self.ids[-1] in self.stop_ids)


class TreeSampler:
    """Computes each distinct prefix once, whether it is a shared prompt, an earlier turn or an equal reply."""

    def __init__(self, network: Any, cache_tokens: int) -> None:
        self._network = network
        self._cache_tokens = cache_tokens
        self._cache = PrefixCache(cache_tokens)
        self._waiting: deque[Generation] = deque()
        self._paths: dict[Generation, list[int]] = {}
        self.computed_tokens = 0

    def __len__(self) -> int:
        return len(self._waiting) + len(self._paths)

    def add(self, generation: Generation) -> None:
        self._waiting.append(generation)

    def step(self) -> list[Generation]:
        """Draw one token for each open generation, and return those that finished."""
        cache = self._cache
        cache.trim(self._paths.values())
        known = [cache.extend(path, generation.ids[-1:]) for generation, path in self._paths.items()]
        while self._waiting and len(cache.pending) < _NEW_TOKENS_PER_STEP and self._has_room():
            generation = self._waiting.popleft()
            known.append(cache.extend(self._paths.setdefault(generation, []), generation.prompt))
        generations, paths = list(self._paths), list(self._paths.values())
        # Logits are not cached, so a path's last node is computed even if its keys are known.
        known = [min(count, len(path) - 1) for count, path in zip(known, paths, strict=True)]
        layout = lay_out(paths, known, self._network.device.type)
        nodes = layout.nodes.tolist()
        place_of = {node: place for place, node in enumerate(nodes)}
        row_of = {node: row for row, node in enumerate(dict.fromkeys(path[-1] for path in paths))}
        tokens = [cache.token(node) for node in nodes]
        logits = tree_logits(self._network, layout, tokens, [place_of[node] for node in row_of], cache.store)
        cache.pending.clear()
        self.computed_tokens += len(nodes)
        draw(logits, [row_of[path[-1]] for path in paths], generations)
        finished = [generation for generation in generations if generation.finished]
        cache.touch([self._paths.pop(generation) for generation in finished])
        return finished

    def _has_room(self) -> bool:
        """Hold newcomers back while the cache is full, since open paths cannot be dropped."""
        return not self._paths or len(self._cache) <= self._cache_tokens


class PlainSampler:
    """For architectures that tree attention does not fit: one sequence at a time, with the model's own cache."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._waiting: deque[Generation] = deque()
        self._state: dict[str, Any] = {}
        self.computed_tokens = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, generation: Generation) -> None:
        self._waiting.append(generation)

    def step(self) -> list[Generation]:
        generation = self._waiting[0]
        ids = generation.ids[-1:] if self._state else [*generation.prompt, *generation.ids]
        inputs = torch.tensor([ids], device=self._network.device)
        output = self._network(input_ids=inputs, use_cache=True, logits_to_keep=1, **self._state)
        self.computed_tokens += len(ids)
        draw(output.logits[:, -1], [0], [generation])
        if generation.finished:
            self._state = {}
            return [self._waiting.popleft()]
        self._state = {name: output[name] for name in ("cache", "past_key_values", "cache_params") if name in output}
        return []


def draw(logits: torch.Tensor, rows: Sequence[int], generations: Sequence[Generation]) -> None:
    """Append a token to each generation from its row of logits.

    The log-probability is taken after temperature and before top-p, which is what a trainer recomputes.
    """
    by_settings: dict[tuple[float, float], list[int]] = {}
    for index, generation in enumerate(generations):
        by_settings.setdefault((generation.temperature, generation.top_p), []).append(index)
    for (temperature, top_p), members in by_settings.items():
        logprobs = (logits.float() / (temperature or 1.0)).log_softmax(-1)
        member_rows = [rows[index] for index in members]
        if temperature == 0:
            tokens = logprobs.argmax(-1)[member_rows]
        else:
            cumulative = _nucleus(logprobs.exp(), top_p).cumsum(-1, dtype=torch.float64)[member_rows]
            chances = cumulative.new_tensor([[generations[index].rng.random()] for index in members])
            tokens = torch.searchsorted(cumulative, chances * cumulative[:, -1:], right=True)[:, 0]
            tokens = tokens.clamp(max=logits.shape[1] - 1)
        chosen = logprobs[member_rows, tokens]
        if not chosen.isfinite().all():
            raise InfrastructureError("The model gave logits that are not finite.")
        for index, token, logprob in zip(members, tokens.tolist(), chosen.tolist(), strict=True):
            generations[index].ids.append(token)
            generations[index].logprobs.append(logprob)


def _nucleus(probabilities: torch.Tensor, top_p: float) -> torch.Tensor:
    if top_p >= 1:
        return probabilities
    ordered, order = probabilities.sort(-1, descending=True)
    ordered[ordered.cumsum(-1) - ordered >= top_p] = 0
    return probabilities.scatter(-1, order, ordered)
