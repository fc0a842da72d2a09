"""A playable game: a room, a start and a goal, with the words for its commands and replies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from gym_agents.envs.household.goals import Goal
from gym_agents.envs.household.rules import local_actions
from gym_agents.envs.household.state import Action, Room, State, Verb

_ALWAYS_OPEN = (Verb.LOOK, Verb.INVENTORY, Verb.HELP)


class Narrator(Protocol):
    @property
    def templates(self) -> Mapping[Verb, str]:
        """Each verb's command, with `{thing}`, `{receptacle}` and `{tool}`. There may be no `help`."""

    def opening(self, state: State) -> str: ...

    def reply(self, action: Action, before: State, after: State) -> str: ...


@dataclass(frozen=True, slots=True)
class Game:
    """It never changes, so episodes, forks and threads share it."""

    room: Room
    start: State
    goal: Goal
    narrator: Narrator
    opening: str = field(init=False)
    _standing: Mapping[str, Action] = field(init=False)
    """Every trip and what is always open, worded once since they are most of each turn's commands."""

    def __post_init__(self) -> None:
        actions = [Action(verb) for verb in _ALWAYS_OPEN if verb in self.narrator.templates]
        actions += [Action(Verb.GO, receptacle=name) for name in self.room.receptacles]
        standing = {self.command(action): action for action in actions}
        object.__setattr__(self, "_standing", {command: standing[command] for command in sorted(standing)})
        object.__setattr__(self, "opening", self.narrator.opening(self.start))

    def command(self, action: Action) -> str:
        template = self.narrator.templates[action.verb]
        return template.format(thing=action.thing, receptacle=action.receptacle, tool=action.tool)

    def commands(self, state: State) -> dict[str, Action]:
        """Give the open actions by their commands."""
        commands = dict(self._standing)
        for name in self.room.locations.get(state.location, ()):
            commands.pop(self.narrator.templates[Verb.GO].format(receptacle=name), None)
        for action in local_actions(self.room, state):
            commands[self.command(action)] = action
        return commands
