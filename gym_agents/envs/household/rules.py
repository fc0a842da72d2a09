"""Which actions are open, and what each does."""

from collections.abc import Iterator
from dataclasses import replace

from gym_agents.envs.household.state import Action, Room, State, Verb, contents, is_shut

_UNDOES = {Verb.HEAT: Verb.COOL, Verb.COOL: Verb.HEAT}


def local_actions(room: Room, state: State) -> Iterator[Action]:
    """Yield the open actions, except for going elsewhere and those that are always open."""
    held = room.things.get(state.held)
    if held:
        yield Action(Verb.EXAMINE, state.held)
    for name in room.locations.get(state.location, ()):
        receptacle, shut = room.receptacles[name], is_shut(room, state, name)
        yield Action(Verb.SEARCH, receptacle=name)
        if receptacle.openable:
            yield Action(Verb.OPEN if shut else Verb.CLOSE, receptacle=name)
        if held and not shut and held.kind in receptacle.accepts:
            yield Action(Verb.PLACE, state.held, name)
        if held and receptacle.treatment and receptacle.treatment in held.allows:
            yield Action(receptacle.treatment, state.held, name)
        if room.quirks or not shut:
            yield from _actions_on_contents(room, state, name, can_take=not held and not shut)
    if held and held.cuts:
        for thing, location in state.lying:
            if location == state.location and _can_slice(room, state, thing):
                yield Action(Verb.SLICE, thing, tool=state.held)


def _actions_on_contents(room: Room, state: State, receptacle: str, *, can_take: bool) -> Iterator[Action]:
    for thing in contents(state, receptacle):
        allows = room.things[thing].allows
        if can_take and Verb.TAKE in allows:
            yield Action(Verb.TAKE, thing, receptacle)
        if Verb.USE in allows:
            yield Action(Verb.USE, thing, receptacle)
        if not room.quirks:
            yield Action(Verb.EXAMINE, thing)


def _can_slice(room: Room, state: State, thing: str) -> bool:
    return Verb.SLICE in room.things[thing].allows and (
        room.quirks
        or any(
            (thing, name) in state.inside and not is_shut(room, state, name)
            for name in room.locations[state.location]
        )
    )


def apply(room: Room, state: State, action: Action) -> State:
    """Give the state after an open action. It is the same object if nothing changed."""
    thing, receptacle = action.thing, action.receptacle
    match action.verb:
        case Verb.GO:
            location = room.receptacles[receptacle].location
            return replace(state, location=location, searched=_searched(room, state, receptacle))
        case Verb.SEARCH:
            return replace(state, searched=_searched(room, state, receptacle))
        case Verb.OPEN:
            return replace(state, opened=state.opened | {receptacle}, searched=state.searched | {receptacle})
        case Verb.CLOSE:
            return replace(state, opened=state.opened - {receptacle})
        case Verb.TAKE:
            return replace(
                state,
                held=thing,
                inside=state.inside - {(thing, receptacle)},
                lying=state.lying - {(thing, state.location)},
                vacated=state.vacated | {(thing, receptacle)},
            )
        case Verb.PLACE:
            return replace(
                state,
                held="",
                inside=state.inside | {(thing, receptacle)},
                lying=state.lying | {(thing, state.location)},
                vacated=state.vacated - {(thing, receptacle)},
            )
        case Verb.HEAT | Verb.COOL:
            marks = state.marks - {(thing, _UNDOES[action.verb])}
            return replace(state, marks=marks | {(thing, action.verb)})
        case Verb.CLEAN | Verb.USE | Verb.SLICE:
            return replace(state, marks=state.marks | {(thing, action.verb)})
    return state


def _searched(room: Room, state: State, receptacle: str) -> frozenset[str]:
    return state.searched if is_shut(room, state, receptacle) else state.searched | {receptacle}
