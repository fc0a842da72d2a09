"""Who reads whom in a round of a debate."""

import random
from collections.abc import Sequence
from typing import Literal

Graph = Literal["full", "ring", "star", "random"]


def draw_graph(
    graph: Graph, seats: Sequence[str], rng: random.Random, *, neighbours: int, shuffled: bool
) -> dict[str, tuple[str, ...]]:
    """Give the seats that each seat reads, in seat order. Only in `random` can reading be one-way."""
    order = rng.sample(seats, len(seats)) if shuffled else list(seats)
    reads = {}
    for place, seat in enumerate(order):
        others = [each for each in order if each != seat]
        if graph == "ring":
            others = [order[place - 1], order[(place + 1) % len(order)]]
        elif graph == "star" and place:
            others = order[:1]
        elif graph == "random":
            others = rng.sample(others, neighbours)
        reads[seat] = tuple(each for each in seats if each in others)
    return reads
