"""Lays out sequences that share prefixes as one tree, so that each shared token is computed once.

A token is a *node*, and a sequence is the *path* of its nodes' numbers. The nodes to compute go through
the model as one flat sequence, with depth as position. Each attends to its ancestors only. A single
mask over the whole tree would cost its size squared, so neighbouring paths are put in *bundles*, each with
its own few keys and a small mask.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Nodes = NDArray[np.int64]

_QUERIES_PER_PIECE = 192
# Costs in units of one query meeting one key: fetching a key, and starting a bundle on each kind of device.
_KEY_COST = 3
_BUNDLE_COST = {"cpu": 1_000}
_ACCELERATOR_BUNDLE_COST = 1_000_000


@dataclass(frozen=True, slots=True)
class Bundle:
    """A run of the flat sequence's queries, the nodes that they may see, and which sees which."""

    keys: Nodes
    visible: NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Layout:
    """The flat sequence of nodes to compute, their positions, and the bundles that cover them in order."""

    nodes: Nodes
    positions: Nodes
    bundles: list[Bundle]


def shared_length(first: Sequence[int] | Nodes, second: Sequence[int] | Nodes) -> int:
    """Count the leading items that two sequences have in common."""
    length = min(len(first), len(second))
    different = np.flatnonzero(np.asarray(first[:length]) != np.asarray(second[:length]))
    return int(different[0]) if len(different) else length


def number_nodes(sequences: Sequence[Sequence[int]]) -> tuple[list[list[int]], list[int]]:
    """Merge token sequences into a tree. Return each one's path, and each node's token.

    Nodes are numbered in the order in which `lay_out` will place them.
    """
    paths: list[list[int]] = [[] for _ in sequences]
    tokens: list[int] = []
    previous = None
    for index in sorted(range(len(sequences)), key=lambda index: tuple(sequences[index])):
        sequence = sequences[index]
        if previous is not None:
            paths[index] = paths[previous][: shared_length(sequences[previous], sequence)]
        new_tokens = sequence[len(paths[index]) :]
        paths[index] += range(len(tokens), len(tokens) + len(new_tokens))
        tokens += new_tokens
        previous = index
    return paths, tokens


def lay_out(paths: Sequence[list[int]], known: Sequence[int], device: str) -> Layout:
    """Plan one forward pass over `paths`, whose first `known` nodes already have keys and values."""
    bundle_cost = _BUNDLE_COST.get(device, _ACCELERATOR_BUNDLE_COST)
    bundles: list[_OpenBundle] = []
    nodes, positions = [], []
    for path, first_query in _pieces(paths, known):
        if not bundles or not bundles[-1].gains_from(path, first_query, bundle_cost):
            bundles.append(_OpenBundle())
        bundles[-1].add(path, first_query)
        nodes.append(path[first_query:])
        positions.append(np.arange(first_query, len(path)))
    return Layout(np.concatenate(nodes), np.concatenate(positions), [bundle.finish() for bundle in bundles])


def _pieces(paths: Sequence[list[int]], known: Sequence[int]) -> Iterator[tuple[Nodes, int]]:
    """Walk the tree depth first, giving each node to compute to exactly one piece of one path."""
    placed: set[int] = set()
    for nodes, known_nodes in sorted(zip(paths, known, strict=True)):
        depths = [depth for depth in range(known_nodes, len(nodes)) if nodes[depth] not in placed]
        placed.update(nodes[known_nodes:])
        for run in np.split(depths, np.flatnonzero(np.diff(depths) > 1) + 1) if depths else ():
            for start in range(0, len(run), _QUERIES_PER_PIECE):
                piece = run[start : start + _QUERIES_PER_PIECE]
                yield np.array(nodes[: piece[-1] + 1], dtype=np.int64), int(piece[0])


@dataclass(slots=True)
class _OpenBundle:
    """A bundle that is still taking pieces."""

    keys: list[Nodes] = field(default_factory=list)
    pieces: list[tuple[Nodes, int]] = field(default_factory=list)
    """For each piece: where its path's nodes stand among the keys, and its first query's depth."""
    last_path: Nodes = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    key_count: int = 0
    query_count: int = 0

    def gains_from(self, path: Nodes, first_query: int, bundle_cost: int) -> bool:
        queries = len(path) - first_query
        new_keys = len(path) - shared_length(self.last_path, path)
        together = (self.key_count + new_keys) * (_KEY_COST + self.query_count + queries)
        apart = self.key_count * (_KEY_COST + self.query_count) + len(path) * (_KEY_COST + queries)
        return together <= apart + bundle_cost

    def add(self, path: Nodes, first_query: int) -> None:
        shared = shared_length(self.last_path, path)
        places = np.arange(self.key_count - shared, self.key_count + len(path) - shared)
        if shared:
            places[:shared] = self.pieces[-1][0][:shared]
        self.keys.append(path[shared:])
        self.pieces.append((places, first_query))
        self.last_path = path
        self.key_count += len(path) - shared
        self.query_count += len(path) - first_query

    def finish(self) -> Bundle:
        visible = np.zeros((self.query_count, self.key_count), dtype=np.bool_)
        row = 0
        for places, first_query in self.pieces:
            queries = len(places) - first_query
            visible[row : row + queries, places] = np.tri(queries, len(places), first_query, dtype=np.bool_)
            row += queries
        return Bundle(np.concatenate(self.keys), visible)
