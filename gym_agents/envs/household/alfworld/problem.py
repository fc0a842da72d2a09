"""Turns a problem's starting facts into a room and a state, under the names that the original shows."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain

from gym_agents.core.errors import InputError
from gym_agents.envs.household.alfworld.domain import Domain
from gym_agents.envs.household.alfworld.pddl import bare
from gym_agents.envs.household.state import Receptacle, Room, State, Thing, Verb, locations_of

Rows = frozenset[tuple[str, ...]]

MARKS = {
    "isclean": Verb.CLEAN,
    "ishot": Verb.HEAT,
    "iscool": Verb.COOL,
    "istoggled": Verb.USE,
    "issliced": Verb.SLICE,
}
_ALLOWS = {
    "pickupable": Verb.TAKE,
    "cleanable": Verb.CLEAN,
    "heatable": Verb.HEAT,
    "coolable": Verb.COOL,
    "toggleable": Verb.USE,
    "sliceable": Verb.SLICE,
}
CONSTANT = {
    **dict.fromkeys([*_ALLOWS, "openable", "isreceptacleobject", "moveable"], 1),
    **dict.fromkeys(["receptacleatlocation", "inreceptacleobject"], 2),
}
"""The facts that no action changes and that a grammar may ask about, with their numbers of arguments."""
_ARITIES = {
    **CONSTANT,
    **dict.fromkeys([*MARKS, "opened"], 1),
    **dict.fromkeys(["atlocation", "inreceptacle", "objectatlocation"], 2),
    **dict.fromkeys(["objecttype", "receptacletype", "cancontain"], 2),
}
_KNIVES = ("knifetype", "butterknifetype")
_INIT, _GOAL = re.compile(r"\(\s*:init\b"), re.compile(r"\(\s*:goal\b")
_OTHER_SECTION = re.compile(r"\(\s*(:(?!domain\b|requirements\b|objects\b)[\w-]*)")
_COST = re.compile(r"\(\s*=\s*\([^()]*\)[^()]*\)")


@dataclass(frozen=True, slots=True)
class Problem:
    room: Room
    start: State
    agent: str
    constants: dict[str, Rows]


def sections(text: str) -> tuple[str, str]:
    """Give a problem's starting facts, and all from its goal on, as bare text."""
    text = bare(text)
    init = _INIT.search(text)
    goal = init and _GOAL.search(text, init.end())
    if not init or not goal:
        raise InputError("its pddl_problem is cut short, or lacks :init or :goal")
    if other := _OTHER_SECTION.search(text, 0, init.start()):
        raise InputError(f"its pddl_problem has a part that the engine does not know: {other[1][:40]}")
    return text[init.end() : goal.start()], text[goal.start() :]


def read_problem(init: str, domain: Domain) -> Problem:
    facts, ranks = _named(_facts(init))
    if len(facts["atlocation"]) != 1:
        raise InputError("it must have exactly one agent, at one location")
    [(agent, location)] = facts["atlocation"]
    things, receptacles = _things(facts), _receptacles(facts, domain)
    for predicate in ("inreceptacle", "objectatlocation"):
        for thing, holder in facts[predicate]:
            if thing not in things or (predicate == "inreceptacle" and holder not in receptacles):
                raise InputError(f"it puts {thing!r} at {holder!r}, and one of them has no type or location")
    start = State(
        location,
        inside=frozenset((thing, holder) for thing, holder in facts["inreceptacle"]),
        lying=frozenset((thing, place) for thing, place in facts["objectatlocation"]),
        opened=frozenset(name for (name,) in facts["opened"]),
        marks=frozenset((name, verb) for predicate, verb in MARKS.items() for (name,) in facts[predicate]),
    )
    room = Room(things, receptacles, locations_of(receptacles), ranks, quirks=True)
    return Problem(room, start, agent, {predicate: frozenset(facts[predicate]) for predicate in CONSTANT})


def _facts(init: str) -> dict[str, list[list[str]]]:
    """Group the facts' words by predicate. This is most of a reset, and splitting beats parsing."""
    if "=" in init:
        init = _COST.sub("", init)
    *pieces, last, rest = ["", *init.replace("(", " ").split(")")]
    if last.strip() or rest.strip() or init.count("(") != len(pieces) - 1:
        raise InputError("the brackets of its starting facts do not match")
    facts: dict[str, list[list[str]]] = {predicate: [] for predicate in _ARITIES}
    for words in map(str.split, pieces[1:]):
        if not words or _ARITIES.get(words[0]) != len(words) - 1:
            raise InputError(
                f"it has a starting fact that the engine does not know: ({' '.join(words)[:80]})"
            )
        facts[words[0]].append(words)
    return facts


def _named(facts: dict[str, list[list[str]]]) -> tuple[dict[str, list[tuple[str, ...]]], dict[str, int]]:
    """Put names in place of ids, and rank them. Ids that share a base count down to 1 in sorted order."""
    ids = sorted(set(chain.from_iterable(chain.from_iterable(facts.values()))))
    bases = {
        each: each.partition("_bar_")[0] + "basin" * ("basin" in each) for each in ids if "_bar_" in each
    }
    left = Counter(bases.values())
    names = {each: each for each in ids}
    for each, base in bases.items():
        names[each] = f"{base} {left[base]}"
        left[base] -= 1
    named: dict[str, list[tuple[str, ...]]] = {}
    for predicate, rows in facts.items():
        if _ARITIES[predicate] == 1:
            named[predicate] = [(names[only],) for _, only in rows]
        else:
            named[predicate] = [(names[first], names[second]) for _, first, second in rows]
    return named, {name: rank for rank, name in enumerate(names.values())}


def _things(facts: dict[str, list[tuple[str, ...]]]) -> dict[str, Thing]:
    allows = defaultdict(list)
    for predicate, verb in _ALLOWS.items():
        for (name,) in facts[predicate]:
            allows[name].append(verb)
    kinds = _single(facts, "objecttype")
    return {name: Thing(kind, frozenset(allows[name]), kind in _KNIVES) for name, kind in kinds.items()}


def _receptacles(facts: dict[str, list[tuple[str, ...]]], domain: Domain) -> dict[str, Receptacle]:
    kinds, openable = _single(facts, "receptacletype"), set(facts["openable"])
    listed = defaultdict(list)
    for holder, kind in facts["cancontain"]:
        listed[holder].append(kind)
    accepts = {kind: frozenset(listed[kind]) for kind in set(kinds.values())}
    treatments = {"microwavetype": Verb.HEAT, "fridgetype": Verb.COOL} | dict.fromkeys(
        domain.washers, Verb.CLEAN
    )
    receptacles = {}
    for name, location in sorted(_single(facts, "receptacleatlocation").items()):
        if (kind := kinds.get(name, "")) == "":
            raise InputError(f"its receptacle {name!r} has no type")
        receptacles[name] = Receptacle(
            kind, location, (name,) in openable, accepts[kind], treatments.get(kind)
        )
    return receptacles


def _single(facts: dict[str, list[tuple[str, ...]]], predicate: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in facts[predicate]:
        if values.setdefault(name, value) != value:
            raise InputError(f"it gives {name!r} more than one {predicate}")
    return values
