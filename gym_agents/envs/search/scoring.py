"""Exact match as Search-R1 computes it, and HotpotQA's F1."""

import re
import string
import unicodedata
from collections import Counter

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(a|an|the)\b")
_ALL_OR_NOTHING = {"yes", "no", "noanswer"}


def normalised(text: str) -> str:
    """Text of which nothing would be left, such as "The The", is kept, or else "a" would match it."""
    lowered = unicodedata.normalize("NFC", text).lower()
    words = _ARTICLE.sub(" ", lowered.translate(_NO_PUNCTUATION)).split()
    return " ".join(words or lowered.split())


def exact_match(answer: str, gold: str) -> float:
    return float(normalised(answer) == normalised(gold))


def f1(answer: str, gold: str) -> float:
    """2 * shared words / (words in the answer + words in the gold answer), counting repeats."""
    given, wanted = normalised(answer), normalised(gold)
    if {given, wanted} & _ALL_OR_NOTHING:
        return float(given == wanted)
    first, second = Counter(given.split()), Counter(wanted.split())
    return 2 * (first & second).total() / (first.total() + second.total())
