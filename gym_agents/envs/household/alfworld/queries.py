"""Answers a grammar's conditions, such as `opened(r:receptacle) & inreceptacle(o:object, r:receptacle)`."""

import re
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass

from gym_agents.core.errors import InputError
from gym_agents.envs.household.alfworld.problem import CONSTANT, MARKS, Problem
from gym_agents.envs.household.state import State, Verb

Bindings = Mapping[str, str]
Relation = Callable[[Problem, State], Collection[tuple[str, ...]]]

_ATOM = re.compile(r"\s*(\w+)\s*\(([\w\s:,]*)\)\s*")


def _constant(predicate: str) -> Relation:
    return lambda problem, state: problem.constants[predicate]


def _marked(verb: Verb) -> Relation:
    return lambda problem, state: [(thing,) for thing, mark in state.marks if mark is verb]


_RELATIONS: dict[tuple[str, int], Relation] = {
    **{(predicate, arity): _constant(predicate) for predicate, arity in CONSTANT.items()},
    **{(predicate, 1): _marked(verb) for predicate, verb in MARKS.items()},
    ("atlocation", 2): lambda problem, state: [(problem.agent, state.location)],
    ("holds", 2): lambda problem, state: [(problem.agent, state.held)] if state.held else [],
    ("holdsany", 1): lambda problem, state: [(problem.agent,)] if state.held else [],
    ("opened", 1): lambda problem, state: [(name,) for name in state.opened],
    ("inreceptacle", 2): lambda problem, state: state.inside,
    ("objectatlocation", 2): lambda problem, state: state.lying,
    # The original knows a negated fact only once an action has removed the fact, and none untoggles.
    ("not_inreceptacle", 2): lambda problem, state: state.vacated,
    ("not_istoggled", 1): lambda problem, state: [],
}


@dataclass(frozen=True, slots=True)
class Atom:
    relation: Relation
    variables: tuple[str, ...]
    free: tuple[int, ...]
    """The places of the variables that have no value yet."""


def compile_query(text: str, bound: Set[str]) -> tuple[tuple[Atom, ...], frozenset[str]]:
    """Give the atoms of a condition, and the variables that have values after it."""
    atoms, known = [], set(bound)
    for part in text.split("&") if text.strip() else ():
        found = _ATOM.fullmatch(part)
        variables = tuple(each.partition(":")[0].strip() for each in found[2].split(",")) if found else ()
        relation = _RELATIONS.get((found[1], len(set(variables)))) if found else None
        if relation is None or len(set(variables)) < len(variables):
            raise InputError(
                f"its grammar has a condition that the engine does not know: {part.strip()[:80]}"
            )
        free = tuple(place for place, variable in enumerate(variables) if variable not in known)
        atoms.append(Atom(relation, variables, free))
        known.update(variables)
    return tuple(atoms), frozenset(known)


def solutions(atoms: tuple[Atom, ...], problem: Problem, state: State, bindings: Bindings) -> list[Bindings]:
    """Find every way to satisfy the atoms, in listing order."""
    found = [bindings]
    for atom in atoms:
        rows = atom.relation(problem, state)
        found = [more for each in found for more in _matches(atom, rows, each, problem)] if rows else []
        if not found:
            break
    return found


def _matches(
    atom: Atom, rows: Collection[tuple[str, ...]], bindings: Bindings, problem: Problem
) -> list[Bindings]:
    variables = atom.variables
    if not atom.free:
        return [bindings] if tuple([bindings[variable] for variable in variables]) in rows else []
    if len(atom.free) < len(variables):
        [free] = atom.free
        given = bindings[variables[1 - free]]
        names = problem.room.in_order([row[free] for row in rows if row[1 - free] == given])
        return [{**bindings, variables[free]: name} for name in names]
    ranks = problem.room.ranks
    ordered = sorted(rows, key=lambda row: (ranks[row[0]], ranks[row[-1]]))
    return [{**bindings, **dict(zip(variables, row, strict=True))} for row in ordered]
