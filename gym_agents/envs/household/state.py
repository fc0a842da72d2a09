"""What a game is made of: a room that never changes, and a state that does. Everything goes by its name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

Pairs = frozenset[tuple[str, str]]


class Verb(StrEnum):
    LOOK = "look"
    INVENTORY = "inventory"
    HELP = "help"
    GO = "go"
    OPEN = "open"
    CLOSE = "close"
    SEARCH = "search"
    """Examine a receptacle."""
    EXAMINE = "examine"
    """Examine a thing."""
    TAKE = "take"
    PLACE = "place"
    CLEAN = "clean"
    HEAT = "heat"
    COOL = "cool"
    USE = "use"
    SLICE = "slice"


@dataclass(frozen=True, slots=True)
class Action:
    verb: Verb
    thing: str = ""
    receptacle: str = ""
    tool: str = ""


@dataclass(frozen=True, slots=True)
class Thing:
    kind: str
    allows: frozenset[Verb]
    """What can be done to it, among take, clean, heat, cool, use and slice."""
    cuts: bool = False


@dataclass(frozen=True, slots=True)
class Receptacle:
    kind: str
    location: str
    openable: bool
    accepts: frozenset[str]
    """The kinds of thing that may be put here."""
    treatment: Verb | None = None
    """Clean, heat or cool, if it does one of them."""


@dataclass(frozen=True, slots=True)
class Room:
    things: Mapping[str, Thing]
    receptacles: Mapping[str, Receptacle]
    locations: Mapping[str, tuple[str, ...]]
    """The receptacles at each location."""
    ranks: Mapping[str, int]
    """Each name's place in a list."""
    quirks: bool = False
    """As in ALFWorld: only a held thing can be examined, and `use` and `slice` reach into shut places."""

    def in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self.ranks.__getitem__)


@dataclass(frozen=True, slots=True)
class State:
    location: str
    inside: Pairs
    """Things and their receptacles. In ALFWorld one thing can be in several."""
    lying: Pairs = frozenset()
    """Things and their locations, which ALFWorld tracks apart from `inside`."""
    vacated: Pairs = frozenset()
    """Things and the receptacles that they were taken from and not returned to."""
    held: str = ""
    opened: frozenset[str] = frozenset()
    marks: frozenset[tuple[str, Verb]] = frozenset()
    """Things and what has been done to them: clean, heat, cool, use or slice."""
    searched: frozenset[str] = frozenset()
    """The receptacles whose contents the agent has been told. Only the oracle reads this."""


def locations_of(receptacles: Mapping[str, Receptacle]) -> dict[str, tuple[str, ...]]:
    locations: dict[str, tuple[str, ...]] = {}
    for name, receptacle in receptacles.items():
        locations[receptacle.location] = (*locations.get(receptacle.location, ()), name)
    return locations


def is_shut(room: Room, state: State, receptacle: str) -> bool:
    return room.receptacles[receptacle].openable and receptacle not in state.opened


def is_here(room: Room, state: State, receptacle: str) -> bool:
    return room.receptacles[receptacle].location == state.location


def contents(state: State, receptacle: str) -> list[str]:
    """List the things in a receptacle, in no order."""
    return [thing for thing, holder in state.inside if holder == receptacle]
