"""Finds the clauses of a query in its text."""

import re
from collections.abc import Iterator

TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?(?:\*/|$)|\w+|\S""", re.DOTALL)


def end_of_ordering(query: str) -> tuple[bool, int] | None:
    """Say whether the outermost query is sorted, and where a further sort key would go.

    Gives `None` if it has neither ORDER BY nor LIMIT.
    """
    end, is_ordered = 0, False
    for word, token in _outermost(query):
        if word == "limit":
            return is_ordered, end
        is_ordered = is_ordered or word == "order"
        if not word.startswith((";", "--", "/*")):
            end = token.end()
    return (True, end) if is_ordered else None


def without_each_condition(query: str) -> Iterator[str]:
    """Give a generated query once for each condition of its outermost WHERE, with that one left out."""
    start, is_in_range = None, False
    for word, token in _outermost(query):
        if word == "between" or (word == "and" and is_in_range):
            is_in_range = word == "between"
        elif word in ("where", "and", "group", "order"):
            if start is not None:
                yield f"{query[:start]} 1 {query[token.start() :]}"
            start = token.end() if word in ("where", "and") else None
    if start is not None:
        yield f"{query[:start]} 1"


def _outermost(query: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Of what is in brackets, only the closing one is given."""
    depth = 0
    for token in TOKEN.finditer(query):
        word = token[0].lower()
        depth += (word == "(") - (word == ")")
        if not depth:
            yield word, token
