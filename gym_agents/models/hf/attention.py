"""Runs a tree `Layout` through a transformers model, by way of its attention interface."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import AttentionInterface

from gym_agents.models.hf.tree import Layout

TREE_ATTENTION = "gym_agents_tree"
# On a CPU, torch's fused attention gains nothing from bf16. Plain products do, but they store every score.
_MOST_UNFUSED_KEYS = 1024

Store = Callable[[int, torch.Tensor, torch.Tensor, torch.Tensor], tuple[torch.Tensor, torch.Tensor]]
"""Takes a layer's number, the new nodes and their keys and values; gives those of all nodes, by number."""


class _TreePass:
    """One forward pass's bundles, as tensors that every layer reuses."""

    def __init__(self, layout: Layout, store: Store | None, device: torch.device) -> None:
        self._store, self._calls = store, itertools.count()
        self._nodes = torch.from_numpy(layout.nodes).to(device)
        self._keys = [torch.from_numpy(bundle.keys).to(device) for bundle in layout.bundles]
        self._visible = [torch.from_numpy(bundle.visible).to(device) for bundle in layout.bundles]
        self._masks: dict[tuple[int, torch.dtype], list[torch.Tensor]] = {}

    def attend(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        """Take `[nodes, heads, size]` tensors, and give one."""
        query, key = query.to(value.dtype), key.to(value.dtype)
        if self._store:
            # Calls are counted, since a layer may attend more than once.
            key, value = self._store(next(self._calls), self._nodes, key, value)
        # Query heads that share a key head become further queries of it, so keys are never repeated.
        sharing = query.shape[1] // key.shape[1]
        queries = query.unflatten(1, (-1, sharing)).transpose(0, 1).flatten(1, 2)[None]
        masks = self._masks_for(sharing, query.dtype)
        outputs = [
            _attention(
                bundle_queries,
                key.index_select(0, keys).transpose(0, 1)[None],
                value.index_select(0, keys).transpose(0, 1)[None],
                mask,
                scale,
            )
            for bundle_queries, keys, mask in zip(
                queries.split([len(mask) for mask in masks], dim=2), self._keys, masks, strict=True
            )
        ]
        return torch.unflatten(torch.cat(outputs, dim=2)[0], 1, (-1, sharing)).transpose(0, 1).flatten(1, 2)

    def _masks_for(self, sharing: int, dtype: torch.dtype) -> list[torch.Tensor]:
        if (sharing, dtype) not in self._masks:
            self._masks[sharing, dtype] = [
                torch.where(visible, 0.0, -torch.inf).to(dtype).repeat_interleave(sharing, dim=0)
                for visible in self._visible
            ]
        return self._masks[sharing, dtype]


def _attention(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor, scale: float | None
) -> torch.Tensor:
    if query.is_cpu and query.dtype == torch.bfloat16 and mask.shape[1] <= _MOST_UNFUSED_KEYS:
        scores = torch.baddbmm(mask, query[0], key[0].mT, alpha=scale or query.shape[-1] ** -0.5)
        return torch.bmm(scores.softmax(-1), value[0])[None]
    return torch.nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=mask, scale=scale)


def _tree_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    tree_pass: _TreePass,
    scaling: float | None = None,
    **kwargs: Any,
) -> tuple[torch.Tensor, None]:
    query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
    return tree_pass.attend(query, key, value, scaling)[None].contiguous(), None


AttentionInterface.register(TREE_ATTENTION, _tree_attention)


def tree_logits(
    network: Any, layout: Layout, tokens: Sequence[int], outputs: Sequence[int], store: Store | None = None
) -> torch.Tensor:
    """Give the logits at the places `outputs` of the flat sequence. The output layer runs only there.

    Without a `store`, the layout must hold every node, in the order of their numbers.
    """
    device = network.device
    result = network(
        input_ids=torch.tensor([tokens], device=device),
        position_ids=torch.from_numpy(layout.positions).to(device)[None],
        logits_to_keep=torch.tensor(outputs, device=device),
        use_cache=False,
        tree_pass=_TreePass(layout, store, device),
    )
    logits: torch.Tensor = result.logits[0]
    return logits
