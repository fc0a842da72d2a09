"""vLLM's `/completions`: what is sent, and what must come back for the ids to be exact."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pydantic

from gym_agents.core.errors import ContextOverflow, InfrastructureError, InputError
from gym_agents.models.connection import Connection

# The server takes whatever is left out from the model's generation_config.json, or from its own flags.
_PLAIN_SAMPLING = {
    "temperature": 1.0,
    "top_p": 1.0,
    "top_k": 0,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
    "watermarking": False,
}
_EXACT = {"add_special_tokens": False, "return_token_ids": True, "logprobs": 0}


@dataclass(frozen=True, slots=True)
class Sample:
    """A reply in ids, with a log-probability for each."""

    prompt: list[int]
    ids: list[int]
    logprobs: list[float]
    likeliest: list[float]
    """The log-probabilities of the likeliest first tokens, from the top down, as many as were asked for."""
    is_cut: bool


class _Logprobs(pydantic.BaseModel):
    token_logprobs: list[pydantic.FiniteFloat | None] = []
    top_logprobs: list[dict[str, float] | None] = []


class _Choice(pydantic.BaseModel):
    finish_reason: str | None
    prompt_token_ids: list[pydantic.NonNegativeInt] | None = None
    token_ids: list[pydantic.NonNegativeInt] | None = None
    logprobs: _Logprobs | None = None


async def complete(
    server: Connection, model: str, prompt: Sequence[int] | str, settings: Mapping[str, Any]
) -> Sample:
    """Continue a prompt. A server that cannot say exactly what it sampled is refused."""
    body = {"model": model, "prompt": prompt, **_PLAIN_SAMPLING, **_EXACT, **settings}
    status, text = await server.send("completions", body)
    if status != 200:
        raise _refusal(server, status, text, model)
    try:
        choice = _Choice.model_validate(json.loads(text)["choices"][0])
    except (ValueError, LookupError, TypeError):
        raise InfrastructureError(
            f"{server.base_url} sent something other than a completion: {server.excerpt(text)}"
        ) from None
    if not choice.token_ids or choice.prompt_token_ids is None:
        raise InputError(
            f"{server.base_url} does not return the ids that it sampled, and its text may encode to others. "
            "Training and vllm: need a vLLM server. To evaluate with this one, use openai:MODEL."
        )
    if not isinstance(prompt, str) and choice.prompt_token_ids != list(prompt):
        raise InputError(f"{server.base_url} changed the prompt's ids, so they would not be exact.")
    reported = choice.logprobs or _Logprobs()
    logprobs = [each for each in reported.token_logprobs if each is not None]
    if len(logprobs) != len(choice.token_ids):
        raise InputError(
            f"{server.base_url} gave {len(logprobs)} log-probabilities for {len(choice.token_ids)} ids. "
            "Training and vllm: need one for each."
        )
    first = next(iter(reported.top_logprobs), None) or {}
    likeliest = sorted(first.values(), reverse=True)[: body["logprobs"]]
    is_cut = choice.finish_reason == "length"
    return Sample(choice.prompt_token_ids, choice.token_ids, logprobs, likeliest, is_cut)


def _refusal(server: Connection, status: int, text: str, model: str) -> Exception:
    cause = server.cause(status, text)
    # The server lowers max_tokens to the room that is left, and only then checks it.
    if status == 400 and "max_tokens must be at least 1" in text:
        return ContextOverflow(f"The prompt fills the model's context ({cause}).")
    if status == 400 and "out of vocabulary" in text:
        return InputError(f"{server.base_url} serves {model!r} with another tokenizer than ours ({cause}).")
    if status == 400 and "temperature must be" in text:
        return InputError(f"{server.base_url} refused the temperature ({cause}).")
    return server.refusal(status, text, model)
