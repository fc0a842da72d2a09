"""Compiles a grammar's phrases to functions. Nothing in a file is ever run as code.

A phrase is text with `#rule#`, `{variable.name}` and lists, `[{item | condition}]`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gym_agents.core.errors import InputError
from gym_agents.envs.household.alfworld.problem import Problem
from gym_agents.envs.household.alfworld.queries import Bindings, compile_query, solutions
from gym_agents.envs.household.state import State

Phrase = Callable[[Problem, State, Bindings], str]

_PART = re.compile(
    r"#(?P<rule>[^#]+)#|\{(?P<value>[^{}|]+)\}|\[\{(?P<item>[^{}|]+)\|(?P<given>[^{}]+)\}\]"
    r"|(?P<text>[^#{}\[\]]+)|(?P<stray>.)"
)
_TERM = re.compile(r"\s*(?:'(?P<text>[^']*)'|(?P<variable>[a-z]\w*)\.(?P<field>\w+))\s*(?:\+(?!\s*$)|$)")
# Everything has a name, so the id is never reached.
_FALLBACK = re.compile(r"(?<=\.name)\s+or\s+\w+\.id\s*$")
_ARTICLES = {"indefinite": "a", "definite": "the"}
_DEEPEST = 20


@dataclass(frozen=True, slots=True)
class Compiler:
    """`bound` is the variables that have values where a phrase is used, so a mistake shows on loading."""

    rules: Mapping[str, Sequence[tuple[str, str]]]
    """Each rule's alternatives: a condition and a phrase."""
    _compiled: dict[tuple[str, frozenset[str]], Phrase] = field(default_factory=dict)

    def phrase(self, text: str, bound: frozenset[str], depth: int = 0) -> Phrase:
        parts: list[Phrase] = []
        for part in _PART.finditer(text.lstrip()):
            if part["stray"]:
                raise InputError(f"its grammar has a phrase that the engine cannot read: {text[:80]!r}")
            if part["text"]:
                parts.append(_formatted(_escaped(part["text"])))
            elif part["item"]:
                parts.append(self._listing(part["item"], part["given"], bound, depth))
            else:
                parts.append(self._item(part["value"] or part[0], bound, depth))
        if len(parts) == 1:
            return parts[0]
        return lambda problem, state, bindings: "".join([part(problem, state, bindings) for part in parts])

    def _item(self, text: str, bound: frozenset[str], depth: int) -> Phrase:
        text = text.strip()
        if text.startswith("#") and text.endswith("#"):
            return self._rule(text[1:-1], bound, depth)
        return _formatted(_value(text, bound))

    def _rule(self, name: str, bound: frozenset[str], depth: int) -> Phrase:
        if (name, bound) in self._compiled:
            return self._compiled[name, bound]
        if depth > _DEEPEST:
            raise InputError(f"its grammar's rule {name[:40]!r} leads back to itself, or too deep")
        if all(condition.strip() for condition, _ in self.rules.get(name, ())):
            raise InputError(f"its grammar lacks the rule {name[:40]!r}, or a case of it with no condition")
        alternatives = [
            (compile_query(condition, bound)[0], self.phrase(text, bound, depth + 1))
            for condition, text in self.rules[name]
        ]

        def first_that_applies(problem: Problem, state: State, bindings: Bindings) -> str:
            for atoms, phrase in alternatives:
                if not atoms or solutions(atoms, problem, state, bindings):
                    return phrase(problem, state, bindings)
            raise AssertionError("one alternative has no condition")

        chosen = first_that_applies if alternatives[0][0] else alternatives[0][1]
        return self._compiled.setdefault((name, bound), chosen)

    def _listing(self, text: str, given: str, bound: frozenset[str], depth: int) -> Phrase:
        atoms, inner = compile_query(given, bound)
        item = self._item(text, inner, depth)
        empty, separator, last_separator = (
            self._rule(name, bound, depth) for name in ("list_empty", "list_separator", "list_last_separator")
        )

        def listing(problem: Problem, state: State, bindings: Bindings) -> str:
            items = [item(problem, state, each) for each in solutions(atoms, problem, state, bindings)]
            if len(items) < 2:
                return items[0] if items else empty(problem, state, bindings)
            head = separator(problem, state, bindings).join(items[:-1])
            return head + last_separator(problem, state, bindings) + items[-1]

        return listing


def _value(text: str, bound: frozenset[str]) -> str:
    """Turn a sum of quoted text and fields into a format string over the variables."""
    text, template, position = _FALLBACK.sub("", text), "", 0
    while term := _TERM.match(text, position):
        if term["variable"] is None:
            template += _escaped(term["text"])
        elif term["variable"] in bound and term["field"] in ("name", *_ARTICLES):
            template += _ARTICLES.get(term["field"], f"{{{term['variable']}}}")
        else:
            break
        if (position := term.end()) == len(text):
            return template
    raise InputError(f"its grammar has a value that the engine does not know: {text[:80]}")


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _formatted(template: str) -> Phrase:
    return lambda problem, state, bindings: template.format_map(bindings)
