"""Says why a command cannot be done. No reply tells of a thing out of sight."""

from collections.abc import Iterator

from gym_agents.envs.household.generated.house import house
from gym_agents.envs.household.generated.spelling import advice, readings, written_as
from gym_agents.envs.household.generated.wording import listed, preposition, with_article
from gym_agents.envs.household.state import Action, Room, State, Verb, contents, is_shut

_PAST = {Verb.CLEAN: "cleaned", Verb.HEAT: "heated", Verb.COOL: "cooled", Verb.SLICE: "sliced"}


def refusal(room: Room, state: State, command: str) -> str:
    """Explain a tidy command that is not open."""
    for action in readings(command):
        if action.verb is not Verb.SEARCH or _kind(action.receptacle) in house().receptacles:
            return next(_reasons(room, state, action))
    return advice(command)


def _reasons(room: Room, state: State, action: Action) -> Iterator[str]:
    """Yield what stands in the way, the most basic first. Only the first is taken."""
    verb, thing, name = action.verb, action.thing, action.receptacle
    if _kind(thing) in house().receptacles:
        treatment = house().receptacles[_kind(thing)].treatment
        hint = f" {written_as(treatment)}" if treatment and verb is Verb.USE else ""
        yield f"{with_article(_kind(thing)).capitalize()} is a receptacle, not a thing.{hint}"
    for each in (thing, action.tool):
        if _kind(each) in house().things and not each.startswith(f"{_kind(each)} "):
            yield f'Name a thing as the replies do, with its number, as in "{_kind(each)} 1".'
    if name:
        yield from _receptacle_reasons(room, state, verb, name)
    if verb in (Verb.PLACE, Verb.CLEAN, Verb.HEAT, Verb.COOL, Verb.SLICE):
        needed = action.tool or thing
        if needed != state.held:
            yield f"You are not holding {needed!r}. {_hands(state)}"
    if verb in (Verb.TAKE, Verb.USE, Verb.EXAMINE, Verb.SLICE):
        yield from _sight_reasons(room, state, verb, thing)
    if verb is Verb.TAKE and Verb.TAKE in room.things[thing].allows:
        yield f"{_hands(state)} Move it to a receptacle first."
    if verb is Verb.TAKE:
        yield f"You cannot carry {thing}. Use it where it stands."
    if verb is Verb.PLACE:
        kind = room.receptacles[name].kind
        yield f"You cannot leave {with_article(_kind(thing))} {preposition(kind)} {with_article(kind)}."
    if verb is Verb.USE:
        yield f"Only a lamp can be used, and {thing} is not one."
    if verb is Verb.SLICE and not room.things[action.tool].cuts:
        yield f"You cannot cut with {action.tool}. Hold a knife or a cleaver."
    yield f"{with_article(_kind(thing)).capitalize()} cannot be {_PAST[verb]}."


def _receptacle_reasons(room: Room, state: State, verb: Verb, name: str) -> Iterator[str]:
    if _kind(name) in house().things:
        yield f'{with_article(_kind(name)).capitalize()} is not a receptacle. The command "look" lists those.'
    if name not in room.receptacles:
        alike = [each for each in room.receptacles if _kind(each) == _kind(name)]
        hint = f"There is {listed(alike)}." if alike else 'The command "look" lists them.'
        yield f"No receptacle here is called {name!r}. {hint}"
    receptacle = room.receptacles[name]
    if verb is Verb.GO:
        yield f"You are already at {name}."
    if verb in _PAST and receptacle.treatment is not verb:
        able = [kind for kind, each in house().receptacles.items() if each.treatment is verb]
        yield f"Things are {_PAST[verb]} with {with_article(able[0])}, not with {name}."
    if verb in (Verb.OPEN, Verb.CLOSE) and not receptacle.openable:
        yield f"There is nothing to open or close on {name}."
    if name != state.location:
        yield f"You are not at {name}. Go to it first."
    if verb in (Verb.OPEN, Verb.CLOSE):
        yield f"{name.capitalize()} is already {'open' if verb is Verb.OPEN else 'shut'}."
    if verb in (Verb.TAKE, Verb.PLACE) and is_shut(room, state, name):
        yield f"{name.capitalize()} is shut. Open it first."


def _sight_reasons(room: Room, state: State, verb: Verb, thing: str) -> Iterator[str]:
    if thing == state.held:
        if verb is Verb.TAKE:
            yield f"You are already holding {thing}."
        if verb is Verb.SLICE and Verb.SLICE in room.things[thing].allows:
            yield f"Put {thing} down, and hold a knife or a cleaver."
        return
    if state.location and is_shut(room, state, state.location):
        yield f"You see no {thing!r} here. {state.location.capitalize()} is shut."
    in_view = room.in_order(contents(state, state.location))
    if thing not in in_view:
        yield f"You see no {thing!r} here.{f' You see {listed(in_view)}.' if in_view else ''}"


def _hands(state: State) -> str:
    return f"You are holding {state.held}." if state.held else "Your hands are empty."


def _kind(name: str) -> str:
    """Spaces are dropped, so that "coffee table 1" is known for a coffeetable."""
    return name.rstrip("0123456789").replace(" ", "")
