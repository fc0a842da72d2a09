"""Recognises a file's rules. The engine does not interpret PDDL, so it plays only actions that it knows."""

import functools
from dataclasses import dataclass

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest
from gym_agents.envs.household.alfworld.pddl import bare, expression

# The digests of each action's known definitions, whatever their case, spacing and comments.
KNOWN_ACTIONS = {
    "cleanobject": ("7dda2fc178b79c25", "a4f2a2babf5370e6"),
    "closeobject": ("504d8062e9d539a2",),
    "coolobject": ("b06ce39a18cd6829",),
    "examineobject": ("1b7d5bad0a8daeb7",),
    "examinereceptacle": ("e34f57b8f0ee69b5",),
    "gotolocation": ("194c71e29baa94a0",),
    "heatobject": ("f53bd04232318ef7",),
    "help": ("2b35bf5dcde55345",),
    "inventory": ("8583e588c922bbc1",),
    "look": ("bd20cc4eec8f579f",),
    "openobject": ("949aeff94c99a297",),
    "pickupobject": ("3664195d8314c792",),
    "putobject": ("7908bb6e2ade9366",),
    "sliceobject": ("49b176c4485c08e1",),
    "toggleobject": ("525746c0e764af8d",),
}
_OPTIONAL = {"help"}
_DECLARATIONS = ("domain", ":requirements", ":types", ":predicates", ":functions")


@dataclass(frozen=True, slots=True)
class Domain:
    has_help: bool
    washers: frozenset[str]
    """The types of receptacle that clean. The newer rules leave out the sink and keep its basin."""


@functools.lru_cache(8)
def read_domain(text: str) -> Domain:
    actions: dict[str, list[object]] = {}
    for section in expression(bare(text), "pddl_domain")[1:]:
        match section:
            case [":action", str(name), *_]:
                if name in actions or digest(section) not in KNOWN_ACTIONS.get(name, ()):
                    raise InputError(
                        f"its rule for the action {name[:40]!r} is not one that the engine knows"
                    )
                actions[name] = section
            case [str(heading), *_] if heading in _DECLARATIONS:
                pass
            case _:
                raise InputError(f"its rules have a part that the engine does not know: {str(section)[:60]}")
    if missing := sorted(KNOWN_ACTIONS.keys() - _OPTIONAL - actions.keys()):
        raise InputError(f"its rules lack the action {missing[0]!r}")
    washers = [kind for kind in ("sinktype", "sinkbasintype") if kind in str(actions["cleanobject"])]
    return Domain("help" in actions, frozenset(washers))
