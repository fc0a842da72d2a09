"""The kinds of room, receptacle and thing in `house.yaml`."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources

import yaml

from gym_agents.envs.household.goals import TaskType
from gym_agents.envs.household.state import Receptacle, Thing, Verb


@dataclass(frozen=True, slots=True)
class RoomKind:
    task_types: tuple[TaskType, ...]
    furniture: Mapping[str, tuple[int, int]]
    """The least and the most of each kind of receptacle."""
    things: tuple[str, ...]
    count: tuple[int, int]


@dataclass(frozen=True, slots=True)
class House:
    rooms: Mapping[str, RoomKind]
    things: Mapping[str, Thing]
    receptacles: Mapping[str, Receptacle]
    """One of each kind, with no location."""
    lamps: tuple[str, ...]
    surfaces: frozenset[str]
    hollow: frozenset[str]


@functools.cache
def house() -> House:
    data = yaml.safe_load(resources.files(__package__).joinpath("house.yaml").read_text(encoding="utf-8"))
    rooms = {
        name: RoomKind(
            tuple(TaskType[each] for each in room["tasks"]),
            {kind: tuple(bounds) for kind, bounds in sorted(room["furniture"].items())},
            tuple(room["things"]),
            tuple(room["count"]),
        )
        for name, room in data["rooms"].items()
    }
    things = {lamp: Thing(lamp, frozenset([Verb.USE])) for lamp in data["lamps"]}
    places = {}
    for group in data["things"]:
        allows = frozenset([Verb.TAKE, *map(Verb, group.get("allows", ()))])
        for kind in group["kinds"]:
            things[kind] = Thing(kind, allows, cuts=kind in data["knives"])
            places[kind] = [*group["places"], *data["surfaces"]]
    receptacles = {
        kind: Receptacle(
            kind,
            location="",
            openable=kind in data["openable"],
            accepts=frozenset(thing for thing in places if kind in places[thing]),
            treatment=Verb(data["treatments"][kind]) if kind in data["treatments"] else None,
        )
        for room in rooms.values()
        for kind in room.furniture
    }
    hollow = frozenset([*data["hollow"], *data["openable"]])
    return House(rooms, things, receptacles, tuple(data["lamps"]), frozenset(data["surfaces"]), hollow)
