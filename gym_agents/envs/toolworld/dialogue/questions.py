"""How the scripted customer reads a freely worded message. No grade depends on it."""

import re
from collections.abc import Collection, Sequence

from gym_agents.worlds.script import Fact

_WORD = re.compile(r"[^\W_]+")
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
_CLAUSE_END = re.compile(r"[.!?,;](?!\S)|\n|\band\b", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s)$")
_ASKING = re.compile(
    r"[?\uff1f\u061f]|\b(what|which|who|whose|when|where|how|please|kindly|need|require|tell|provide|give|share"
    r"|specify|confirm|state|send|enter|supply|missing|let me know|like to know)\b",
    re.IGNORECASE,
)
_STALLING = re.compile(
    r"\b(please (hold|wait|bear)|(moment|second|minute|wait|hold),? please|need to (look|pull|search))\b",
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
        "tell that the this to want was we what which will with would you your "
        "about all as at how if m may need not one so t them they",
    )
)
_SYNONYMS = {"date": "day", "amount": "much", "sum": "much", "quantity": "many", "item": "product"}


def question_for(fact: Fact) -> str:
    return f"Could you tell me {fact.cues[0]}?"


def asks(message: str) -> bool:
    return bool(_ASKING.search(_STALLING.sub("", message)))


def asks_for_more(message: str) -> bool:
    """Say whether it is an open question, such as "Anything else?"."""
    return asks(message) and bool(_OPEN.search(message))


def facts_asked(message: str, facts: Sequence[Fact], told: Collection[int]) -> list[int]:
    """Give the places of the facts that a message asks for: for each of its clauses, the nearest one."""
    order = sorted(range(len(facts)), key=lambda index: index in told)
    if exact := [index for index in order if question_for(facts[index]) == message]:
        return exact[:1]
    question = _asking_part(message)
    context, is_open = _stems(question), asks_for_more(message)
    asked: set[int] = set()
    for words in map(_stems, _CLAUSE_END.split(question)):
        fitting = [index for index in order if _fits(facts[index], words, is_open)]
        nearness = {index: [_nearness(facts[index], each) for each in (words, context)] for index in fitting}
        nearest = [index for index in fitting if nearness[index] == max(nearness.values())]
        # Of facts already told, one alone could pass for the answer to a question about the other.
        asked.update(nearest if nearest and nearest[0] in told else nearest[:1])
    return sorted(asked)


def _asking_part(message: str) -> str:
    """A list of wanted details has no question mark on each line, and neither has a bare "Amount"."""
    for sentence in _SENTENCE.finditer(message):
        if asks(sentence.group()):
            return message[sentence.start() :]
    return message if len(_WORD.findall(message)) <= 3 else ""


def _fits(fact: Fact, words: set[str], is_open: bool) -> bool:
    """An open question names a fact only by a whole cue. Any other needs half of one, or a fact's word."""
    share = max(len(cue & words) / len(cue) if cue else 0.0 for cue in map(_stems, fact.cues))
    return share == 1 if is_open else share >= 0.5 or bool(words & _stems(fact.text))


def _nearness(fact: Fact, words: set[str]) -> int:
    """Facts share words such as "new" and "order", so count them all, and those of a cue twice."""
    in_cues = words & _stems(" ".join(fact.cues))
    return len(in_cues) + len(in_cues | words & _stems(fact.text))


def _stems(text: str) -> set[str]:
    words = (word for word in _WORD.findall(text.casefold()) if word not in _EMPTY_WORDS)
    return {_ENDING.sub("", _SYNONYMS.get(word, word)) for word in words}
