"""What both household environments share."""

from typing import Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.envs.household.game import Game
from gym_agents.envs.household.goals import is_won
from gym_agents.envs.household.oracle import next_action
from gym_agents.envs.household.rules import apply
from gym_agents.envs.household.state import Action, State


class HouseholdEnv(TextEnv):
    """Plays the game that a subclass loads."""

    max_turns = 50
    blocking = False

    game: Game
    state: State
    _commands: dict[str, Action]

    def load(self) -> Game:
        """Give the game of `self.task`."""
        raise NotImplementedError

    def interpret(self, command: str) -> Action:
        """Take a command that is not among the choices: find its action, or raise `InvalidAction`."""
        raise NotImplementedError

    def start(self) -> str:
        self.game = self.load()
        self.task_type = self.game.goal.task_type.value
        self._enter(self.game.start)
        return self.game.opening

    def act(self, action: str) -> Outcome:
        game, before = self.game, self.state
        chosen = self._commands.get(action) or self.interpret(action)
        after = apply(game.room, before, chosen)
        if after is not before:
            self._enter(after)
        return Outcome(game.narrator.reply(chosen, before, after), is_won(game.room, after, game.goal))

    def choices(self) -> list[str]:
        return sorted(self._commands)

    def visible_state(self) -> str:
        """The opening and what the agent has changed since, which tells states apart and holds no secret."""
        state, start = self.state, self.game.start
        moved = () if state.inside is start.inside else state.inside ^ start.inside
        changes = [moved, state.opened ^ start.opened, state.marks ^ start.marks]
        if self.game.room.quirks:
            changes += [state.vacated, () if state.lying is start.lying else state.lying ^ start.lying]
        return f"{self.game.opening}|{state.location}|{state.held}|{[sorted(each) for each in changes]}"

    def oracle(self) -> str:
        self._require_reset("oracle")
        return self.game.command(next_action(self.game, self.state, self.max_turns - self.turn))

    def fork(self) -> Self:
        """The game and the state are frozen and nothing draws from `rng`, so a fork shares them."""
        return self.shallow_fork()

    def _enter(self, state: State) -> None:
        self.state = state
        self._commands = self.game.commands(state)
