"""The six task types, and when each is won."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from gym_agents.envs.household.state import Room, State, Verb, is_here


class TaskType(StrEnum):
    """The values are ALFWorld's names, which papers report by."""

    PLACE = "pick_and_place_simple"
    CLEAN = "pick_clean_then_place_in_recep"
    HEAT = "pick_heat_then_place_in_recep"
    COOL = "pick_cool_then_place_in_recep"
    TWO = "pick_two_obj_and_place"
    LIGHT = "look_at_obj_in_light"


TREATMENTS = {TaskType.CLEAN: Verb.CLEAN, TaskType.HEAT: Verb.HEAT, TaskType.COOL: Verb.COOL}


@dataclass(frozen=True, slots=True)
class Goal:
    task_type: TaskType
    thing: str
    """The kind of thing to fetch."""
    target: str
    """The kind of receptacle to put it in, or of lamp to hold it under."""

    @property
    def treatment(self) -> Verb | None:
        return TREATMENTS.get(self.task_type)


def is_wanted(room: Room, goal: Goal, thing: str) -> bool:
    """Say whether a thing is of the goal's kind and can take its treatment."""
    found = room.things[thing]
    return found.kind == goal.thing and (goal.treatment is None or goal.treatment in found.allows)


def is_treated(state: State, goal: Goal, thing: str) -> bool:
    return goal.treatment is None or (thing, goal.treatment) in state.marks


def is_lamp(room: Room, goal: Goal, thing: str) -> bool:
    return room.things[thing].kind == goal.target and Verb.USE in room.things[thing].allows


def delivered(room: Room, state: State, goal: Goal) -> int:
    """Count the finished things in the target receptacle that has the most."""
    holders = [
        holder
        for thing, holder in state.inside
        if room.receptacles[holder].kind == goal.target
        and is_wanted(room, goal, thing)
        and is_treated(state, goal, thing)
    ]
    return max(Counter(holders).values()) if holders else 0


def is_won(room: Room, state: State, goal: Goal) -> bool:
    if goal.task_type is not TaskType.LIGHT:
        return delivered(room, state, goal) >= (2 if goal.task_type is TaskType.TWO else 1)
    if not state.held or not is_wanted(room, goal, state.held):
        return False
    return any(
        (thing, Verb.USE) in state.marks and is_lamp(room, goal, thing) and is_here(room, state, holder)
        for thing, holder in state.inside
    )
