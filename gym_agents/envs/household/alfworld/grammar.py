"""Reads a file's grammar: the form of each command and the wording of each reply."""

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from gym_agents.core.errors import InputError
from gym_agents.envs.household.alfworld.phrases import Compiler, Phrase
from gym_agents.envs.household.alfworld.problem import Problem
from gym_agents.envs.household.state import Action, State, Verb

_AT = {"l": "location", "r": "receptacle"}
_WITH = {**_AT, "o": "thing"}
# Each verb's action in a file, and what that action's variables stand for.
_ACTIONS: dict[Verb, tuple[str, dict[str, str]]] = {
    Verb.LOOK: ("look", {"l": "location"}),
    Verb.INVENTORY: ("inventory", {}),
    Verb.HELP: ("help", {}),
    Verb.GO: ("gotolocation", {"lstart": "origin", "lend": "location", "r": "receptacle"}),
    Verb.OPEN: ("openobject", _AT),
    Verb.CLOSE: ("closeobject", _AT),
    Verb.SEARCH: ("examinereceptacle", {"r": "receptacle"}),
    Verb.EXAMINE: ("examineobject", {"o": "thing"}),
    Verb.TAKE: ("pickupobject", _WITH),
    Verb.PLACE: ("putobject", _WITH),
    Verb.CLEAN: ("cleanobject", _WITH),
    Verb.HEAT: ("heatobject", _WITH),
    Verb.COOL: ("coolobject", _WITH),
    Verb.USE: ("toggleobject", _WITH),
    Verb.SLICE: ("sliceobject", {"l": "location", "co": "thing", "ko": "tool"}),
}
_RULES = re.compile(r'grammar\s*::\s*"""(.*?)"""', re.DOTALL)
_ACTION = re.compile(r'action\s+(\w+)\s*\{\s*template\s*::\s*"([^"]*)"\s*;\s*feedback\s*::\s*"([^"]*)"')
_TASK = re.compile(r'"task"\s*:\s*\[\s*\{\s*"rhs"\s*:\s*"\s*([^"\\#{}\[\]]*)"')
# A list of the one receptacle that the action already names.
_DESTINATION = re.compile(r"\[\{r\.name\s*\|\s*receptacleatlocation\(r:receptacle,\s*lend:location\)\}\]")


@dataclass(frozen=True, slots=True)
class Grammar:
    templates: Mapping[Verb, str]
    intro: Phrase
    replies: Mapping[Verb, Phrase]


@dataclass(frozen=True, slots=True)
class GrammarNarrator:
    grammar: Grammar
    task: str
    problem: Problem

    @property
    def templates(self) -> Mapping[Verb, str]:
        return self.grammar.templates

    def opening(self, state: State) -> str:
        return self.grammar.intro(self.problem, state, {"task": self.task})

    def reply(self, action: Action, before: State, after: State) -> str:
        values = {
            "origin": before.location,
            "location": after.location,
            "thing": action.thing,
            "receptacle": action.receptacle,
            "tool": action.tool,
        }
        bindings = {variable: values[role] for variable, role in _ACTIONS[action.verb][1].items()}
        bindings |= {"task": self.task, "a": self.problem.agent}
        return self.grammar.replies[action.verb](self.problem, after, bindings)


def read_grammar(text: str, *, has_help: bool) -> tuple[Grammar, str]:
    """Give the grammar and its task sentence. That is taken out, so that a whole set compiles only once."""
    if task := _TASK.search(text):
        text = f"{text[: task.start(1)]}{{task.name}}{text[task.end(1) :]}"
    return _compile(text, has_help), task[1] if task else ""


@functools.lru_cache(8)
def _compile(text: str, has_help: bool) -> Grammar:
    compiler = Compiler(_rules(text))
    written = {name.lower(): rest for name, *rest in _ACTION.findall(_RULES.sub("", text))}
    templates, replies = {}, {}
    for verb, (name, roles) in _ACTIONS.items():
        if verb is Verb.HELP and not has_help:
            continue
        if name not in written:
            raise InputError(f"its grammar is cut short, or lacks the action {name!r}")
        template, feedback = written[name]
        templates[verb] = _template(verb, _DESTINATION.sub("{r}", template), roles)
        replies[verb] = compiler.phrase(feedback, frozenset({*roles, "a", "task"}))
    return Grammar(templates, compiler.phrase("#intro#", frozenset({"task"})), replies)


def _rules(text: str) -> dict[str, list[tuple[str, str]]]:
    rules: dict[str, list[tuple[str, str]]] = {}
    for block in _RULES.findall(text):
        try:
            for name, alternatives in json.loads(block).items():
                rules.setdefault(name, []).extend(
                    (each.get("condition", "").strip(), each["rhs"].lstrip()) for each in alternatives
                )
        except (ValueError, RecursionError, AttributeError, KeyError, TypeError):
            raise InputError("its grammar has a block that is not JSON rules, each with an rhs") from None
    return rules


def _template(verb: Verb, text: str, roles: Mapping[str, str]) -> str:
    """Write a command's form over the fields of an `Action`."""
    fields = {variable: role for variable, role in roles.items() if role in ("thing", "receptacle", "tool")}
    rest = re.sub(r"\{(\w+)\}", lambda found: "" if found[1] in fields else found[0], text)
    # Without one of these, two different actions would share a command.
    needed = fields.keys() - ({"r"} if verb is Verb.USE else set())
    if re.search(r"[#{}\[\]]", rest) or not text.strip() or any(f"{{{each}}}" not in text for each in needed):
        raise InputError(f"its grammar has a command that the engine cannot read: {text[:80]!r}")
    return text.strip().format_map({variable: f"{{{role}}}" for variable, role in fields.items()})
