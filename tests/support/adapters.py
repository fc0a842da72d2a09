"""LoRA checkpoints with random weights, and what they should make of a reply."""

import peft
import pytest
import torch
import transformers

from gym_agents.core.running import run_sync
from tests.support.models import plain_logprobs


def save_adapter(model, folder, seed, rank=4, targets="all-linear"):
    """Save an adapter over a saved model, and give the network that it makes."""
    network = transformers.AutoModelForCausalLM.from_pretrained(model)
    torch.manual_seed(seed)
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets, init_lora_weights=False)
    adapted = peft.get_peft_model(network, config).eval()
    adapted.save_pretrained(folder, save_embedding_layers=False)
    return adapted


def ask(model, request):
    async def once():
        try:
            return await model.generate(request)
        finally:
            await model.close()

    return run_sync(once())


def scored_by(network, tokens, temperature=1.0):
    """What the log-probabilities of a first reply must equal, if this network sampled it."""
    with torch.no_grad():
        logprobs = plain_logprobs(network, [*tokens.added, *tokens.sampled], temperature)
    return pytest.approx(logprobs[-len(tokens.sampled) :].tolist(), abs=1e-3)
