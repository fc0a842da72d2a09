"""How the shop reads text: as search terms, as a title's nouns, and as phrases that are nearly equal."""

import functools
import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_FILLER = """
    a am an and any are as at be but by can for from has have i if in into is it its me my need no not of on
    or s so such than that the their then there these they this to want was which will with would you your
"""
_STOP_WORDS = frozenset(_FILLER.split())
_CLOSE = 85


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def terms_of(text: str) -> list[str]:
    """Give the words that are searched, each in the singular."""
    return [_singular(word) for word in words_of(text) if word not in _STOP_WORDS]


def nouns_of(title: str) -> tuple[str, ...]:
    """With no tagger at hand, a title's nouns are its words other than stop words and plain numbers."""
    return tuple(word for word in words_of(title) if word not in _STOP_WORDS and not word.isdigit())


@functools.lru_cache(2**14)
def are_close(first: str, second: str) -> bool:
    """WebShop's test of two phrases: a token set ratio above 85."""
    return token_set_ratio(first, second) > _CLOSE


def token_set_ratio(first: str, second: str) -> int:
    """Sort the shared words to the front of each phrase, and give the best likeness among the three."""
    left, right = set(words_of(first)), set(words_of(second))
    if not left or not right:
        return 0
    shared = sorted(left & right)
    common, one, other = (" ".join(shared + sorted(own)) for own in ((), left - right, right - left))
    return round(100 * max(_likeness(common, one), _likeness(common, other), _likeness(one, other)))


def _likeness(first: str, second: str) -> float:
    """Give the share of both texts that lies in their longest common subsequence (Hyyrö's bit vectors)."""
    places: dict[str, int] = {}
    for place, letter in enumerate(first):
        places[letter] = places.get(letter, 0) | 1 << place
    unmatched = every = (1 << len(first)) - 1
    for letter in second:
        matches = unmatched & places.get(letter, 0)
        unmatched = ((unmatched + matches) | (unmatched - matches)) & every
    return 2 * (len(first) - unmatched.bit_count()) / (len(first) + len(second))


@functools.lru_cache(2**16)
def _singular(word: str) -> str:
    """Both forms lose their ending, so that `hoodie` meets `hoodies` and `battery` meets `batteries`."""
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if len(word) > 3 and word.endswith("e"):
        return word[:-1]
    return f"{word[:-1]}i" if len(word) > 3 and word.endswith("y") else word
