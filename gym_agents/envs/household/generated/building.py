"""Builds the game of a generated task."""

from gym_agents.envs.household.game import Game
from gym_agents.envs.household.generated.generator import Task
from gym_agents.envs.household.generated.house import house
from gym_agents.envs.household.generated.wording import HouseNarrator
from gym_agents.envs.household.state import Receptacle, Room, State, locations_of


def build_game(task: Task) -> Game:
    """Each receptacle is a location of its own, under the same name, and the agent starts at none."""
    receptacles = {}
    for kind, count in task.layout:
        model = house().receptacles[kind]
        for name in (f"{kind} {number}" for number in range(1, count + 1)):
            receptacles[name] = Receptacle(kind, name, model.openable, model.accepts, model.treatment)
    things = {name: house().things[name.partition(" ")[0]] for name, _ in task.placements}
    by_number = sorted(things, key=lambda name: (things[name].kind, len(name), name))
    ranks = {name: rank for rank, name in enumerate([*receptacles, *by_number])}
    room = Room(things, receptacles, locations_of(receptacles), ranks)
    placements = frozenset(task.placements)
    start = State(location="", inside=placements, lying=placements)
    return Game(room, start, task.goal, HouseNarrator(room, task))
