"""A model's predictions of given ids, with gradients: as a prefix tree, or as a padded batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch

from gym_agents.models.hf.attention import TREE_ATTENTION, tree_logits
from gym_agents.models.hf.tree import lay_out, number_nodes


class Masked(Protocol):
    """Token ids, of which those with a true mask are scored. The first never is."""

    @property
    def ids(self) -> Sequence[int]: ...
    @property
    def mask(self) -> Sequence[bool]: ...


@dataclass(frozen=True, slots=True)
class Predictions:
    """A model's outputs just before each masked token, row after row. Tokens with one prefix share theirs."""

    distinct: torch.Tensor
    places: list[int]
    tokens: list[int]

    def outputs(self) -> torch.Tensor:
        return self.distinct.float()[self.places]

    def logprobs(self, temperature: float = 1.0) -> torch.Tensor:
        return self._log_softmax(temperature)[self.places, self.tokens]

    def logprobs_and_entropies(self, temperature: float = 1.0) -> tuple[torch.Tensor, torch.Tensor]:
        logprobs = self._log_softmax(temperature)
        return logprobs[self.places, self.tokens], -(logprobs.exp() * logprobs).sum(-1)[self.places]

    def _log_softmax(self, temperature: float) -> torch.Tensor:
        logits = self.distinct.float()
        return (logits if temperature == 1 else logits / temperature).log_softmax(-1)


def predict_tree(network: Any, rows: Sequence[Masked]) -> Predictions:
    """Compute shared prefixes once."""
    targets = _targets(rows)
    ends = {row: position for row, position, _ in targets}
    paths, tokens = number_nodes([row.ids[: ends.get(index, 0)] for index, row in enumerate(rows)])
    layout = lay_out(paths, [0] * len(paths), network.device.type)
    parents = torch.tensor([paths[row][position - 1] for row, position, _ in targets])
    outputs, output_of_target = parents.unique(return_inverse=True)
    logits = tree_logits(network, layout, tokens, outputs.tolist())
    return Predictions(logits, output_of_target.tolist(), [token for _, _, token in targets])


def predict_padded(network: Any, rows: Sequence[Masked]) -> Predictions:
    """Give the same as `predict_tree`, for any architecture, with the model's own attention."""
    targets = _targets(rows)
    width = max(position for _, position, _ in targets)
    # Padding on the right needs no mask, since no real token looks ahead to it.
    ids = [[*row.ids[:width], *[0] * (width - len(row.ids))] for row in rows]
    outputs = sorted({position - 1 for _, position, _ in targets})
    logits = network(
        input_ids=torch.tensor(ids, device=network.device),
        logits_to_keep=torch.tensor(outputs, device=network.device),
        use_cache=False,
    ).logits
    if logits.shape[1] != len(outputs):
        logits = logits[:, outputs]
    column = {position: index for index, position in enumerate(outputs)}
    places = [row * len(outputs) + column[position - 1] for row, position, _ in targets]
    chosen = logits.flatten(0, 1)[places]
    return Predictions(chosen, list(range(len(places))), [token for _, _, token in targets])


def use_tree_attention(network: Any) -> bool:
    """Switch a model to tree attention if that computes the same as its own, and say whether it did."""
    if network.config._attn_implementation == TREE_ATTENTION:
        return True
    config = network.config.get_text_config()
    layer_types = set(getattr(config, "layer_types", None) or ())
    # A short probe cannot reveal a window, a cap or length-dependent rotation, so these go by name.
    has_window = layer_types - {"full_attention"} if layer_types else getattr(config, "sliding_window", None)
    rope = getattr(config, "rope_parameters", None) or {}
    if (
        has_window
        or getattr(config, "attn_logit_softcapping", None)
        or rope.get("rope_type") in ("dynamic", "longrope")
        or not getattr(network, "_supports_attention_backend", False)
    ):
        return False
    own = network.config._attn_implementation
    shapes = ([1, 2, 3, 4, 5, 6, 7], [1, 2, 3, 8, 9, 4, 2], [5, 4, 3, 2])
    rows = [_Probe([config.vocab_size * tenth // 10 for tenth in shape]) for shape in shapes]
    with torch.no_grad():
        expected = predict_padded(network, rows).logprobs()
        network.set_attn_implementation(TREE_ATTENTION)
        try:
            error = ((predict_tree(network, rows).logprobs() - expected).abs().mean() / expected.std()).item()
        except (TypeError, AttributeError, RuntimeError, ValueError, IndexError):
            error = torch.inf
    if error < (1e-3 if network.dtype == torch.float32 else 0.2):
        return True
    network.set_attn_implementation(own)
    return False


class _Probe:
    def __init__(self, ids: list[int]) -> None:
        self.ids = ids
        self.mask = [False] + [True] * (len(ids) - 1)


def _targets(rows: Sequence[Masked]) -> list[tuple[int, int, int]]:
    return [
        (index, position, token)
        for index, row in enumerate(rows)
        for position, (token, scored) in enumerate(zip(row.ids, row.mask, strict=True))
        if scored
    ]
