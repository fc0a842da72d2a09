"""The commands, task sentences and replies of generated games."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gym_agents.envs.household.generated.generator import Task
from gym_agents.envs.household.generated.house import house
from gym_agents.envs.household.goals import TaskType
from gym_agents.envs.household.state import Action, Room, State, Verb, contents, is_shut

TEMPLATES = {
    Verb.GO: "go to {receptacle}",
    Verb.OPEN: "open {receptacle}",
    Verb.CLOSE: "close {receptacle}",
    Verb.TAKE: "take {thing} from {receptacle}",
    Verb.PLACE: "move {thing} to {receptacle}",
    Verb.CLEAN: "clean {thing} with {receptacle}",
    Verb.HEAT: "heat {thing} with {receptacle}",
    Verb.COOL: "cool {thing} with {receptacle}",
    Verb.USE: "use {thing}",
    Verb.SLICE: "slice {thing} with {tool}",
    Verb.SEARCH: "examine {receptacle}",
    Verb.EXAMINE: "examine {thing}",
    Verb.LOOK: "look",
    Verb.INVENTORY: "inventory",
    Verb.HELP: "help",
}
RULES = """\
You are in a room of a house, with a task to do. Reply with one command a turn, and name things with their \
numbers, as in "go to shelf 2". You can hold one thing at a time, and reach only the receptacle that you are \
at. Things may be hidden in shut receptacles. The commands are:
go to (receptacle)
open (receptacle)
close (receptacle)
take (thing) from (receptacle)
move (thing) to (receptacle): put down what you hold
clean (thing) with (sink)
heat (thing) with (microwave)
cool (thing) with (fridge)
use (lamp): switch it on
slice (thing) with (knife)
examine (thing or receptacle)
look
inventory
help"""

_TASKS = {
    TaskType.PLACE: ("Bring {a_thing} to {a_target}.", "Leave {a_thing} {at} {a_target}."),
    TaskType.CLEAN: (
        "Wash {a_thing}, then leave it {at} {a_target}.",
        "Bring a washed {thing} to {a_target}.",
    ),
    TaskType.HEAT: (
        "Warm up {a_thing}, then leave it {at} {a_target}.",
        "Bring a heated {thing} to {a_target}.",
    ),
    TaskType.COOL: (
        "Chill {a_thing}, then leave it {at} {a_target}.",
        "Bring a chilled {thing} to {a_target}.",
    ),
    TaskType.TWO: (
        "Bring {a_thing} to {a_target}, and a second {thing} to the same one.",
        "Leave {a_thing} and another {thing} together {at} one {target}.",
    ),
    TaskType.LIGHT: (
        "Hold {a_thing} in the light of the {target}.",
        "Switch on the {target} and stand by it with {a_thing} in your hand.",
    ),
}
_DONE = {
    Verb.CLOSE: "You shut {receptacle}.",
    Verb.TAKE: "You take {thing} from {receptacle}.",
    Verb.CLEAN: "You wash {thing} in {receptacle}. It is clean.",
    Verb.HEAT: "You warm {thing} in {receptacle}. It is hot.",
    Verb.COOL: "You chill {thing} in {receptacle}. It is cold.",
    Verb.USE: "The light of {thing} is on.",
    Verb.SLICE: "You cut up {thing} with {tool}. It is sliced.",
}
_ADJECTIVES = {
    Verb.CLEAN: "clean",
    Verb.HEAT: "hot",
    Verb.COOL: "cold",
    Verb.SLICE: "sliced",
    Verb.USE: "lit",
}


@dataclass(frozen=True, slots=True)
class HouseNarrator:
    room: Room
    task: Task

    @property
    def templates(self) -> Mapping[Verb, str]:
        return TEMPLATES

    def opening(self, state: State) -> str:
        goal = self.task.goal
        sentence = _TASKS[goal.task_type][self.task.phrasing].format(
            thing=goal.thing,
            target=goal.target,
            a_thing=with_article(goal.thing),
            a_target=with_article(goal.target),
            at=preposition(goal.target),
        )
        return f"{self._look(state)}\n\nYour task: {sentence}"

    def reply(self, action: Action, before: State, after: State) -> str:
        thing, receptacle = action.thing, action.receptacle
        match action.verb:
            case Verb.LOOK:
                return self._look(after)
            case Verb.HELP:
                return RULES
            case Verb.INVENTORY:
                return (
                    f"You are holding {_described(after, after.held)}."
                    if after.held
                    else "Your hands are empty."
                )
            case Verb.GO:
                return f"You walk to {receptacle}. {self._view(after, receptacle)}"
            case Verb.OPEN:
                return f"You open {receptacle}. {self._view(after, receptacle)}"
            case Verb.SEARCH:
                return f"You look at {receptacle}. {self._view(after, receptacle)}"
            case Verb.EXAMINE:
                return (
                    f"You look at {thing}. It is {listed(_adjectives(after, thing)) or self._plain(thing)}."
                )
            case Verb.PLACE:
                return (
                    f"You leave {thing} {preposition(self.room.receptacles[receptacle].kind)} {receptacle}."
                )
        return _DONE[action.verb].format(thing=thing, receptacle=receptacle, tool=action.tool)

    def _look(self, state: State) -> str:
        room = f"You are in {with_article(self.task.room)} with {listed(list(self.room.receptacles))}."
        if not state.location:
            return room
        return f"{room} You stand at {state.location}. {self._view(state, state.location)}"

    def _view(self, state: State, receptacle: str) -> str:
        if is_shut(self.room, state, receptacle):
            return "It is shut."
        things = [_described(state, thing) for thing in self.room.in_order(contents(state, receptacle))]
        at = preposition(self.room.receptacles[receptacle].kind)
        return f"{at.capitalize()} it you find {listed(things)}." if things else f"There is nothing {at} it."

    def _plain(self, thing: str) -> str:
        return "switched off" if Verb.USE in self.room.things[thing].allows else "as it was found"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def preposition(kind: str) -> str:
    return "in" if kind in house().hollow else "on"


def _adjectives(state: State, thing: str) -> list[str]:
    return [word for verb, word in _ADJECTIVES.items() if (thing, verb) in state.marks] if state.marks else []


def _described(state: State, thing: str) -> str:
    adjectives = _adjectives(state, thing)
    return f"{thing} ({', '.join(adjectives)})" if adjectives else thing
