"""Multi-turn sampling: batched `generate`, called each turn, against our sampler.

The rollouts share a prompt and take 4 turns. Each reply is 30 tokens at temperature 1 and is followed by an
observation of 40 tokens of its own. No reply stops early, so `generate` wastes nothing on padding. Our
sampler starts each repeat with an empty cache and with no earlier replies to guess from.
"""

import asyncio
import random
from typing import Any

import torch
from timing import arguments, compare, text_ids

from gym_agents.models.hf.loading import choose_device, load_network
from gym_agents.models.hf.model import HFModel
from gym_agents.models.hf.sampler import Generation

TURNS, REPLY, OBSERVATION = 4, 30, 40


def with_generate(network: Any, prompt: list[int], observations: list[list[list[int]]]) -> None:
    contexts = [prompt] * len(observations)
    for turn in range(TURNS):
        ids = torch.tensor(contexts, device=network.device)
        output = network.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=True,
            top_k=0,
            min_new_tokens=REPLY,
            max_new_tokens=REPLY,
        )
        contexts = [row + own[turn] for row, own in zip(output.tolist(), observations, strict=True)]


async def with_sampler(model: HFModel, prompt: list[int], observations: list[list[list[int]]]) -> None:
    async def rollout(index: int) -> None:
        context, rng = prompt, random.Random(index)
        for observation in observations[index]:
            generation = Generation(context, REPLY, (), rng)
            await model.sample(generation)
            context = context + generation.ids + observation

    await asyncio.gather(*map(rollout, range(len(observations))))
    await model.close()


if __name__ == "__main__":
    given = arguments(__doc__)
    plain, tokenizer = load_network(given.model, choose_device(), torch.float32)
    ours, _ = load_network(given.model, choose_device(), torch.float32)
    fresh_models = [HFModel(ours, tokenizer) for _ in range(given.repeats + 1)]
    assert all(model.uses_tree for model in fresh_models)
    shared = text_ids(tokenizer, 0, given.prompt)
    seen = [
        [text_ids(tokenizer, 1 + index * TURNS + turn, OBSERVATION) for turn in range(TURNS)]
        for index in range(given.rollouts)
    ]
    compare(
        {
            "batched generate, each turn": lambda: with_generate(plain, shared, seen),
            "our sampler": lambda: asyncio.run(with_sampler(fresh_models.pop(), shared, seen)),
        },
        given.repeats,
    )
