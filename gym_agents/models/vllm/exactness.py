"""Finds out by asking whether a server's ids and log-probabilities can be trained on."""

import math
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.models.connection import Connection
from gym_agents.models.vllm.wire import complete

# vLLM raises a lower temperature to this without a word, and refuses a higher one.
_COLDEST, _HOTTEST = 0.01, 2.0
_TEXT = 'Order 1042 for Zoë:\n\t{"lamp": 2}. The capital of France is'
_RANKS = 5
_ADVICE = "Start it with --logprobs-mode processed_logprobs"


async def probe(server: Connection, model: str, tokenizer: Any, temperature: float) -> None:
    """Raise `InputError`, with the reason, unless samples at this temperature come with what a loss needs."""
    if not _COLDEST <= temperature <= _HOTTEST:
        raise InputError(
            f"To train from vLLM, temperature must be from {_COLDEST} to {_HOTTEST:g}, not {temperature:g}."
        )
    settings = {"max_tokens": 1, "logprobs": _RANKS, "return_tokens_as_token_ids": True, "seed": 0}
    plain = await complete(server, model, _TEXT, settings)
    if plain.prompt != tokenizer.encode(_TEXT, add_special_tokens=False):
        raise InputError(f"{server.base_url} serves {model!r} with another tokenizer than the policy's.")
    if len(plain.likeliest) < _RANKS:
        raise InputError(
            f"{server.base_url} does not rank tokens, so its log-probabilities cannot be checked."
        )
    # The likeliest tokens hold at most all of the probability, and at least an even share of it.
    if plain.likeliest[0] > 0 or not 1 / len(tokenizer) <= sum(map(math.exp, plain.likeliest)) <= 1.01:
        raise InputError(f"{server.base_url} reports logits, not log-probabilities. {_ADVICE}.")
    if temperature == 1:
        return
    # Halving the temperature doubles the gaps between log-probabilities, which no rounding could hide.
    cold = await complete(server, model, plain.prompt, settings | {"temperature": 0.5})
    if _gap(cold.likeliest) < 1.5 * _gap(plain.likeliest):
        raise InputError(
            f"{server.base_url} reports log-probabilities from before temperature, and samples are drawn at "
            f"{temperature:g}. {_ADVICE}, or sample at temperature 1."
        )


def _gap(logprobs: list[float]) -> float:
    return max(logprobs, default=0.0) - min(logprobs, default=0.0)
