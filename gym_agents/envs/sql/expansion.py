"""Estimates how large a statement grows as SQLite plans it, which no limit on steps can interrupt.

The planner copies a subquery's expression to every place that names it, so thirty layers of `SELECT x + x`
are a billion terms.
"""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from gym_agents.envs.sql.clauses import TOKEN

_MAX_TOKENS = 2_000_000
_MAX_SUBQUERIES = 200
_GRAMMAR = {"select", "from", "where", "as", "and", "or", "not", "is", "null", "in", "on", "join", "union"}
_GRAMMAR |= {"all", "by", "case", "when", "then", "else"}


@dataclass(eq=False)
class _Query:
    words: list[str] = field(default_factory=list)
    """Its own, without those of the queries inside it."""
    inner: list["_Query"] = field(default_factory=list)


def grows_too_large(statement: str) -> bool:
    tokens = (token.lower() for token in TOKEN.findall(statement))
    words = [token for token in tokens if not token.startswith(("--", "/*"))]
    subqueries = sum(map(_opens_query, words, words[1:]))
    if not 0 < subqueries <= _MAX_SUBQUERIES:
        return subqueries > 0
    outermost, named = _parsed(words)
    sizes: dict[_Query, int] = {}

    def size_of(query: _Query) -> int:
        """Its own words, and all that it selects from as often as it repeats any one name."""
        if query not in sizes:
            sizes[query] = 0  # A recursive query is not copied into itself.
            uses = _uses(query.words)
            sources = [*query.inner, *(each for name in uses for each in named.get(name, ()))]
            sizes[query] = len(query.words) + max(uses.values(), default=1) * sum(map(size_of, sources))
        return sizes[query]

    return size_of(outermost) > _MAX_TOKENS


def _opens_query(word: str, following: str) -> bool:
    return word == "(" and following in ("select", "with", "values")


def _parsed(words: list[str]) -> tuple[_Query, dict[str, list[_Query]]]:
    """Give the outermost query, and by name those that WITH defines."""
    outermost = _Query()
    named: dict[str, list[_Query]] = defaultdict(list)
    enclosing = [outermost]
    for word, following in itertools.pairwise([*words, ""]):
        current = enclosing[-1]
        if _opens_query(word, following):
            enclosing.append(_Query())
            name = _take_definition(current.words)
            (named[name] if name else current.inner).append(enclosing[-1])
            continue
        current.words.append(word)
        if word == "(":
            enclosing.append(current)
        elif word == ")" and len(enclosing) > 1:
            enclosing.pop()
    return outermost, named


def _take_definition(words: list[str]) -> str:
    """If the words end in `name(columns) AS`, remove that, and give the name."""
    if words[-1:] not in (["as"], ["materialized"]):
        return ""
    while words and words[-1] in ("as", "not", "materialized"):
        words.pop()
    if words[-1:] == [")"]:
        while words and words.pop() != "(":
            pass
    return _unquoted(words.pop()) if words else ""


def _uses(words: list[str]) -> Counter[str]:
    """Count the names of columns and tables. A function, a qualifier or a new alias copies nothing."""
    return Counter(
        _unquoted(word)
        for before, word, following in zip(["", *words], words, [*words[1:], ""], strict=False)
        if word[0].isidentifier() or word[0] in "\"`['" or (word == "*" and before != "(")
        if word not in _GRAMMAR and before != "as" and following not in ("(", ".")
    )


def _unquoted(word: str) -> str:
    return word.strip("\"`[]'")
