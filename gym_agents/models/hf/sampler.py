"""Batched sampling. Each `step` is one forward pass for all open sequences, which new ones may join."""

import random
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch

from gym_agents.core.errors import InfrastructureError
from gym_agents.models.hf.attention import tree_logits
from gym_agents.models.hf.cache import PrefixCache
from gym_agents.models.hf.drafts import Copies, Drafter, index_copies
from gym_agents.models.hf.tree import lay_out

_NEW_TOKENS_PER_STEP = 1024
_LONGEST_GUESS = 16
_PASS_COST_IN_TOKENS = {"cpu": 24}
_ACCELERATOR_PASS_COST_IN_TOKENS = 200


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
    """Computes each distinct prefix once: a shared prompt, an earlier turn or an equal reply."""

    def __init__(self, network: Any, cache_tokens: int, drafter: Drafter | None = None) -> None:
        self._network, self._drafter = network, drafter
        self._cache_tokens = cache_tokens
        self._cache = PrefixCache(cache_tokens)
        self._waiting: deque[Generation] = deque()
        self._paths: dict[Generation, list[int]] = {}
        self._copies: dict[Generation, Copies] = {}
        self.computed_tokens = 0

    def __len__(self) -> int:
        return len(self._waiting) + len(self._paths)

    def add(self, generation: Generation) -> None:
        self._waiting.append(generation)

    def step(self) -> list[Generation]:
        """Draw at least one token for each open generation, and return those that finished."""
        cache = self._cache
        cache.trim(self._paths.values())
        known = [cache.extend(path, generation.ids[-1:]) for generation, path in self._paths.items()]
        while self._waiting and len(cache.pending) < _NEW_TOKENS_PER_STEP and self._has_room():
            generation = self._waiting.popleft()
            known.append(cache.extend(self._paths.setdefault(generation, []), generation.prompt))
        # Logits are not cached, so a path's last node is computed even if its keys are known.
        known = [min(count, len(path) - 1) for count, path in zip(known, self._paths.values(), strict=True)]
        tips = self._tips()
        paths = [path[:-1] + tips[generation] for generation, path in self._paths.items()]
        cache.touch(paths)
        layout = lay_out(paths, known, self._network.device.type)
        nodes = layout.nodes.tolist()
        place_of = {node: place for place, node in enumerate(nodes)}
        row_of = {node: row for row, node in enumerate({node: 0 for tip in tips.values() for node in tip})}
        tokens = [cache.token(node) for node in nodes]
        logits = tree_logits(self._network, layout, tokens, [place_of[node] for node in row_of], cache.store)
        cache.pending.clear()
        self.computed_tokens += len(nodes)
        while tips:
            draw(logits, [row_of[tip[0]] for tip in tips.values()], list(tips))
            tips = {
                generation: tip[1:]
                for generation, tip in tips.items()
                if len(tip) > 1 and not generation.finished and generation.ids[-1] == cache.token(tip[1])
            }
            for generation, tip in tips.items():
                self._paths[generation].append(tip[0])
        return self._retire_finished()

    def _tips(self) -> dict[Generation, list[int]]:
        """Give each generation's last node, followed by the nodes of a guess at what comes next."""
        lasts = {path[-1] for path in self._paths.values()}
        # A guessed token costs one token's work, and if right saves that and a share of a whole pass.
        pass_cost = _PASS_COST_IN_TOKENS.get(self._network.device.type, _ACCELERATOR_PASS_COST_IN_TOKENS)
        least_chance = len(lasts) / (len(lasts) + pass_cost)
        guesses: dict[int, list[int]] = {}
        tips = {}
        for generation, path in self._paths.items():
            if path[-1] not in guesses:
                guesses[path[-1]] = path[-1:]
                self._cache.extend(guesses[path[-1]], self._guess(generation, least_chance))
            tips[generation] = guesses[path[-1]]
        return tips

    def _guess(self, generation: Generation, least_chance: float) -> list[int]:
        if self._drafter is None:
            return []
        if generation not in self._copies:
            self._copies[generation] = index_copies(generation.prompt)
        recent = [*generation.prompt[-_LONGEST_GUESS:], *generation.ids]
        length = min(_LONGEST_GUESS, generation.max_tokens - len(generation.ids) - 1)
        guess = self._drafter.guess(recent, self._copies[generation], length, least_chance)
        return list(takewhile(lambda token: token not in generation.stop_ids, guess))

    def _retire_finished(self) -> list[Generation]:
        finished = [generation for generation in self._paths if generation.finished]
        distinct = {self._paths.pop(generation)[-1]: generation for generation in finished}
        for generation in finished:
            self._copies.pop(generation, None)
        if self._drafter is not None:
            for generation in distinct.values():
                self._drafter.learn(generation.prompt, generation.ids)
        return finished

    def _has_room(self) -> bool:
        """Hold newcomers back while the cache is full, since open paths cannot be dropped."""
        return not self._paths or len(self._cache) <= self._cache_tokens


class PlainSampler:
    """Where tree attention does not fit: one sequence at a time, with the model's own cache."""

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
        self._state = {"cache": output.cache} if getattr(output, "cache", None) is not None else {}
        return []


def draw(logits: torch.Tensor, rows: Sequence[int], generations: Sequence[Generation]) -> None:
    """Append a token to each generation from its row of logits.

    The log-probability is taken after temperature and before top-p, which is what a trainer recomputes.
    """
    by_settings: dict[tuple[float, float], list[int]] = {}
    for index, generation in enumerate(generations):
        by_settings.setdefault((generation.temperature, generation.top_p), []).append(index)
    for (temperature, top_p), members in by_settings.items():
        distinct = {row: place for place, row in enumerate({rows[index]: 0 for index in members})}
        logprobs = logits[list(distinct)].float().div_(temperature or 1.0).log_softmax(-1)
        member_rows = [distinct[rows[index]] for index in members]
        if temperature == 0:
            tokens = logprobs.argmax(-1)[member_rows]
        else:
            cumulative = _nucleus(logprobs.exp(), top_p).cumsum(-1, dtype=torch.float64)
            # Each row is searched for every member's chance, which is cheaper than a copy of the row each.
            chances = cumulative.new_tensor([generations[index].rng.random() for index in members])
            found = torch.searchsorted(cumulative, chances * cumulative[:, -1:], right=True)
            tokens = found[member_rows, list(range(len(members)))]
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
