import random

import pytest
import torch

from gym_agents.models.hf.model import HFModel
from gym_agents.trainers.rows import Row
from tests.support.models import plain_logprobs, tiny_network, tiny_tokenizer


def branching_rows(prompt_length=300):
    """Rows that share a prompt, branch at several depths, repeat, and end inside one another."""
    rng = random.Random(0)

    def tokens(count):
        return [rng.randrange(3, 264) for _ in range(count)]

    sequences = [tokens(prompt_length) + tokens(20), tokens(40)]
    for _ in range(6):
        parent = rng.choice(sequences)
        sequences.append(parent[: rng.randrange(len(parent) - 25, len(parent))] + tokens(rng.randint(5, 30)))
    sequences += [sequences[0], sequences[2][:-3]]
    return [
        Row(ids, [i >= len(ids) - 25 and i > 0 and i % 5 != 0 for i in range(len(ids))]) for ids in sequences
    ]


def gradients(network, logprobs):
    network.zero_grad()
    (logprobs * torch.linspace(-1, 1, len(logprobs))).mean().backward()
    return torch.cat([weight.grad.flatten() for weight in network.parameters()])


@pytest.mark.parametrize("family", ["llama", "qwen2", "qwen3", "gpt2"])
def test_prefix_tree_gradients_equal_padded_ones(family):
    rows = branching_rows()
    tree = HFModel(tiny_network(family), tiny_tokenizer())
    padded = HFModel(tiny_network(family), tiny_tokenizer(), prefix_tree=False)
    assert tree.uses_tree and not padded.uses_tree
    by_tree, by_padding = tree.score(rows, 0.7), padded.score(rows, 0.7)
    alone = torch.cat([plain_logprobs(padded.network, row.ids, 0.7)[row.mask[1:]] for row in rows])
    assert torch.allclose(by_tree, alone, atol=1e-4) and torch.allclose(by_padding, alone, atol=1e-4)
    expected = gradients(padded.network, by_padding)
    assert expected.abs().max() > 1e-2
    assert (gradients(tree.network, by_tree) - expected).abs().max() < 1e-4


def test_the_tree_runs_each_shared_token_once():
    model, widths = HFModel(tiny_network(), tiny_tokenizer()), []
    model.network.model.embed_tokens.register_forward_hook(
        lambda _, inputs, __: widths.append(inputs[0].numel())
    )
    model.score([Row([5] * 100 + [10 + n, 6, 7], [False] * 100 + [True] * 3) for n in range(8)])
    assert widths == [100 + 8 * 2]


def test_a_sliding_window_falls_back_to_padding():
    rows, model = branching_rows(40), HFModel(tiny_network("mistral", sliding_window=16), tiny_tokenizer())
    alone = torch.cat([plain_logprobs(model.network, row.ids)[row.mask[1:]] for row in rows])
    assert not model.uses_tree
    assert torch.allclose(model.score(rows), alone, atol=1e-4)


def test_a_model_that_mixes_tokens_outside_attention_is_found_by_the_probe():
    network = tiny_network()
    network.model.layers[0].mlp.register_forward_hook(lambda _, __, output: output + 0.1 * output.cumsum(1))
    assert not HFModel(network, tiny_tokenizer()).uses_tree
