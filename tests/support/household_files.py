"""A small game file in ALFWorld's format, with rules, wording and a room written for these tests."""

import json
from contextlib import contextmanager
from unittest import mock

from gym_agents.core.hashing import digest
from gym_agents.envs.household.alfworld import domain

# The engine recognises actions by digest and never interprets them, so a token body will do.
ACTIONS = {
    "look": ("glance", "#around#"),
    "inventory": ("pockets", "#hands#"),
    "gotolocation": ("walk to {r}", "At {lend.name}: #view#"),
    "openobject": ("unlatch {r}", "#view#"),
    "closeobject": ("latch {r}", "Latched."),
    "examinereceptacle": ("study {r}", "#view#"),
    "examineobject": ("study {o}", "#warmth#"),
    "pickupobject": ("grab {o} off {r}", "Got {o.definite} {o.name}."),
    "putobject": ("set {o} at {r}", "Set."),
    "cleanobject": ("rinse {o} at {r}", "Rinsed."),
    "heatobject": ("warm {o} at {r}", "Warmed."),
    "coolobject": ("chill {o} at {r}", "Chilled."),
    "toggleobject": ("light {o}", "Lit."),
    "sliceobject": ("chop {co} using {ko}", "{ko.name} chops {co.name}."),
}
DEFINITIONS = {name: [":action", name, ":effect", ["sinkbasintype"]] for name in ACTIONS}
DOMAIN = f"(define (domain hut) {' '.join(f'(:action {name} :effect (sinkbasintype))' for name in ACTIONS)})"
RULES = {
    "intro": [{"rhs": "A hut: [{r.name | receptacleatlocation(r:receptacle, l:location)}]. #task#"}],
    "task": [{"rhs": "Serve a warm bun."}],
    "around": [{"rhs": "\nNear: [{r.name | receptacleatlocation(r:receptacle, l:location)}]."}],
    "hands": [{"rhs": "[{o.name | holds(a:agent, o:object)}]"}],
    "view": [
        {"condition": "openable(r:receptacle) & opened(r:receptacle)", "rhs": "Unlatched, with #things#."},
        {"condition": "openable(r:receptacle)", "rhs": "Latched."},
        {"rhs": "#things#."},
    ],
    "things": [{"rhs": "[{o.indefinite + '/' + o.name | inreceptacle(o:object, r:receptacle)}]"}],
    "warmth": [{"condition": "ishot(o:object)", "rhs": "Steaming."}, {"rhs": "Plain."}],
    "list_empty": [{"rhs": "zilch"}],
    "list_separator": [{"rhs": ", "}],
    "list_last_separator": [{"rhs": ", plus "}],
}
FACTS = """
(atLocation me loc_bar_0) ; a comment, with a bracket )
(receptacleType Crate_bar_a CrateType) (receptacleAtLocation Crate_bar_a loc_bar_1) (openable Crate_bar_a)
(receptacleType Ledge_bar_a LedgeType) (receptacleAtLocation Ledge_bar_a loc_bar_1)
(receptacleType Microwave_bar_a MicrowaveType) (receptacleAtLocation Microwave_bar_a loc_bar_2)
(receptacleType Tray_bar_a TrayType) (receptacleAtLocation Tray_bar_a loc_bar_3)
(canContain TrayType BunType) (canContain CrateType BunType) (canContain LedgeType KnifeType)
(objectType Bun_bar_a BunType) (objectType Bun_bar_b BunType) (objectType Knife_bar_a KnifeType)
(pickupable Bun_bar_a) (heatable Bun_bar_a) (sliceable Bun_bar_a) (pickupable Knife_bar_a)
(inReceptacle Bun_bar_a Crate_bar_a) (objectAtLocation Bun_bar_a loc_bar_1)
(inReceptacle Knife_bar_a Ledge_bar_a)
"""
GOAL = """(exists (?where - receptacle ?what - object) (and (isHot ?what) (heatable ?what)
(receptacleType ?where TrayType) (objectType ?what BunType) (inReceptacle ?what ?where)))"""


@contextmanager
def own_rules():
    """Have the engine take these games' rules for ALFWorld's."""
    known = {name: (digest(each),) for name, each in DEFINITIONS.items()}
    domain.read_domain.cache_clear()
    try:
        with mock.patch.object(domain, "KNOWN_ACTIONS", known):
            yield
    finally:
        domain.read_domain.cache_clear()


def write_game(path, *, facts=FACTS, goal=GOAL, rules=None, actions=None, **fields):
    blocks = [f'grammar :: """{json.dumps(RULES | (rules or {}))}""";']
    blocks += [
        f'action {name} {{ template :: "{template}"; feedback :: "{feedback}"; }}'
        for name, (template, feedback) in (ACTIONS | (actions or {})).items()
    ]
    problem = f"(define (problem supper) (:init {facts}) (:goal {goal}))"
    game = {"pddl_domain": DOMAIN, "grammar": "\n".join(blocks), "pddl_problem": problem, "solvable": True}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(game | fields))
    return path
