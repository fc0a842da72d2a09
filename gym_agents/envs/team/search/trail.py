"""A task of `TeamSearch-v0`: a trail from the key to a place, with each hop known to one scout."""

import random
from collections.abc import Callable
from dataclasses import dataclass

START = "key"
PASS = "pass"

_STOPS = (
    "ann ben dan eve ian joe kim lee max pam sam tom",
    "bag bin box can cup jar mug pan pot sack tin tub",
    "bee cat cow dog duck fox frog goat hen owl pig rat",
    "black blue brown gold gray green orange pink red silver white yellow",
    "bike boat bus cab car cart jet raft ship sled train van",
)
_PLACES = "barn beach cave farm hall hill lake mill park pond shop yard"

MAX_SCOUTS = len(_STOPS) + 1
MAX_PLACES = 10

Layers = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class Trail:
    layers: Layers
    """The words at each distance from the key, sorted. They are public, and the last are the places."""
    hops: tuple[int, ...]
    """The hop that each scout holds. Hop `h` leads from layer `h` to the next."""
    targets: Layers
    """For each hop, where the words of its layer lead. This is the only secret."""

    @property
    def places(self) -> tuple[str, ...]:
        return self.layers[-1]

    @property
    def answer(self) -> str:
        word = START
        for layer, targets in zip(self.layers, self.targets, strict=False):
            word = targets[layer.index(word)]
        return word

    def links(self, scout: int) -> dict[str, str]:
        hop = self.hops[scout]
        return dict(zip(self.layers[hop], self.targets[hop], strict=True))


def draw_trail(
    rng: random.Random, scouts: int, places: int, in_split: Callable[[Layers], bool], *, shuffled: bool
) -> Trail:
    """Every hop is uniform and one-to-one, so without any one of them all places are equally likely.

    Only the public words decide the split. If the links did, knowing the split would tell of the answer.
    """
    vocabularies = [words.split() for words in (*_STOPS[: scouts - 1], _PLACES)]
    while True:
        layers = ((START,), *(tuple(sorted(rng.sample(words, places))) for words in vocabularies))
        if in_split(layers):
            break
    hops = rng.sample(range(scouts), scouts) if shuffled else range(scouts)
    targets = (tuple(rng.sample(layers[hop + 1], len(layers[hop]))) for hop in range(scouts))
    return Trail(layers, tuple(hops), tuple(targets))
