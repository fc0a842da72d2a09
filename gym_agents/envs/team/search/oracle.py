"""A scout that passes the trail on, a word a round. It is given only what its seat can see."""

import re
from collections.abc import Mapping, Sequence

from gym_agents.envs.team.search.trail import PASS, START, Layers

_WORD = re.compile(r"[^\W\d_]+")
_LINK = re.compile(r"\b(\w++) *-> *(\w+)")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def next_message(layers: Layers, links: Mapping[str, str], heard: Sequence[str]) -> str:
    """Say where the trail leads, once it has reached the scout's own links."""
    return next((links[word] for word in _follow(layers, links, heard) if word in links), PASS)


def best_place(layers: Layers, links: Mapping[str, str], heard: Sequence[str]) -> str:
    """With no news, every scout names the first place, which is the best that a silent team can do."""
    return _follow(layers, links, heard)[-1] or layers[-1][0]


def _follow(layers: Layers, links: Mapping[str, str], heard: Sequence[str]) -> list[str]:
    """Give the trail's word in each layer, or empty text. Teammates may send links, or lone words."""
    known = {source: target for text in heard for source, target in _LINK.findall(text.lower())} | dict(links)
    mentions = [set(words_of(_LINK.sub("", text))) for text in reversed(heard)]
    trail = [START]
    for layer in layers[1:]:
        named = (words.intersection(layer) for words in mentions)
        lone = next((words.pop() for words in named if len(words) == 1), "")
        trail.append(known[trail[-1]] if known.get(trail[-1]) in layer else lone)
    return trail
