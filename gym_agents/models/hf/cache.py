"""Keys and values stored once for each distinct prefix, and kept from turn to turn."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

_ROOT = -1


class PrefixCache:
    """A tree of tokens whose node numbers are rows of each layer's key and value tensors.

    Beyond `limit` nodes, those unused for longest are dropped. Paths in use are never dropped.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._children: dict[tuple[int, int], int] = {}
        self._edges: dict[int, tuple[int, int]] = {}
        self._free: list[int] = []
        # Room is reserved at once, since growing copies. Open paths may overshoot the limit.
        self._last_used = np.zeros(limit + limit // 4 + 2, dtype=np.int64)
        self._clock = 0
        self._layers: dict[int, tuple[torch.Tensor, torch.Tensor]] = {}
        self.pending: set[int] = set()
        """The nodes that have no keys and values yet."""

    def __len__(self) -> int:
        return len(self._edges)

    def token(self, node: int) -> int:
        return self._edges[node][1]

    def extend(self, path: list[int], tokens: Sequence[int]) -> int:
        """Append the nodes of `tokens` to a path, making those that are new.

        Returns how many leading nodes of the path have their keys and values.
        """
        known = len(path)
        for token in tokens:
            edge = (path[-1] if path else _ROOT, token)
            node = self._children.get(edge)
            if node is None:
                node = self._free.pop() if self._free else len(self._edges)
                self._children[edge], self._edges[node] = node, edge
                self.pending.add(node)
            known += node not in self.pending
            path.append(node)
        while len(self._edges) + len(self._free) > len(self._last_used):
            self._last_used = np.pad(self._last_used, (0, len(self._last_used) // 2))
        return known

    def touch(self, paths: Iterable[list[int]]) -> None:
        """Mark whole paths as just used, so that a node is never older than its descendants."""
        self._clock += 1
        for path in paths:
            self._last_used[path] = self._clock

    def trim(self, in_use: Iterable[list[int]]) -> None:
        """Drop old nodes if the cache is over its limit."""
        if len(self) <= self._limit:
            return
        self.touch(in_use)
        nodes = np.fromiter(self._edges, dtype=np.int64)
        ages = self._last_used[nodes]
        newest_dropped = min(int(np.sort(ages)[-(self._limit * 3 // 4) - 1]), self._clock - 1)
        for node in nodes[ages <= newest_dropped].tolist():
            del self._children[self._edges.pop(node)]
            self.pending.discard(node)
            self._free.append(node)

    def store(
        self, layer: int, nodes: torch.Tensor, key: torch.Tensor, value: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Keep one layer's keys and values for `nodes`, and give those of all nodes."""
        keys, values = self._layers.get(layer, (key[:0], value[:0]))
        if len(keys) < len(self._last_used):
            keys, values = self._layers[layer] = (self._grown(keys), self._grown(values))
        keys.index_copy_(0, nodes, key)
        values.index_copy_(0, nodes, value)
        return keys, values

    def _grown(self, states: torch.Tensor) -> torch.Tensor:
        grown = states.new_empty((len(self._last_used), *states.shape[1:]))
        grown[: len(states)] = states
        return grown
