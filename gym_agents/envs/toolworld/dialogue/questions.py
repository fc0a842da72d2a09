"""How the scripted customer reads a freely worded message. No grade depends on it."""

import re
from collections.abc import Mapping

from gym_agents.worlds.script import Fact

_WORD = re.compile(r"[^\W_]+")
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s)$")
_ASKING = re.compile(
    r"[?\uff1f\u061f]|\b(what|which|who|whose|when|where|how|please|kindly|need|require|tell|provide|give|share"
    r"|specify|confirm|state|send|enter|supply|missing|let me know|like to know)\b",
    re.IGNORECASE,
)
_OPEN = re.compile(
    r"\b(else|anything more|tell me more|can I (help|assist|do for)|that (all|everything)"
    r"|(more|other|further|the|any) (details|information))\b",
    re.IGNORECASE,
)
_EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are be by can could d do does for from have i in is it like me my of on or please s should "
        "tell that the this to want was we what which will with would you your",
    )
)


def question_for(fact: Fact) -> str:
    return f"Could you tell me {fact.cues[0]}?"


def asks(message: str) -> bool:
    return bool(_ASKING.search(message))


def asks_for_more(message: str) -> bool:
    """Say whether it is an open question, such as "Anything else?"."""
    return asks(message) and bool(_OPEN.search(message))


def facts_asked(message: str, facts: Mapping[int, Fact]) -> list[int]:
    """Give the facts that a message asks for: those with a whole cue in it, or else the nearest one."""
    if exact := [index for index, fact in facts.items() if question_for(fact) == message]:
        return exact[:1]
    sentences = _SENTENCE.findall(message)
    # A list of wanted details has no question mark on each line, and neither has a bare "Amount".
    is_bare = len(_WORD.findall(message)) <= 3
    first = next((index for index, sentence in enumerate(sentences) if asks(sentence)), None)
    if first is None and not is_bare:
        return []
    words = _stems(" ".join(sentences[first:]))
    shares = {index: max(_share(cue, words) for cue in fact.cues) for index, fact in facts.items()}
    whole = [index for index, share in shares.items() if share == 1]
    if whole or asks_for_more(message):
        return whole
    nearest = max(shares, key=shares.__getitem__, default=None)
    return [nearest] if nearest is not None and shares[nearest] >= 0.5 else []


def _share(cue: str, words: set[str]) -> float:
    """A cue of "how" alone would answer "How can I help?"."""
    wanted = _stems(cue)
    return len(wanted & words) / len(wanted) if wanted - {"how"} else 0.0


def _stems(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in _WORD.findall(text.casefold()) if word not in _EMPTY_WORDS}
