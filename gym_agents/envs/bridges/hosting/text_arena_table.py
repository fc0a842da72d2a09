"""One episode of a TextArena game, in the child process."""

import copy
from typing import Any

import textarena
from textarena.envs.registration import ENV_REGISTRY

from gym_agents.core.errors import InputError
from gym_agents.envs.bridges.hosting.game_options import require_known
from gym_agents.envs.bridges.hosting.protocol import Refused, Report, Setup

_MOST_PLAYERS = 15
# Under these wrappers a player sees what the game says of a move, and not the reply that made it.
_HIDE_REPLIES = (
    textarena.wrappers.GameBoardObservationWrapper,
    textarena.wrappers.GameMessagesObservationWrapper,
    textarena.wrappers.GameMessagesAndCurrentBoardObservationWrapper,
)
# Minesweeper reports a mine as an invalid move. Undoing that would make every mine free to find.
_LOSING_MOVES = ("You hit a mine",)
# Set pays a point for each find, so a score of 1 or more is no win there.
_GAMES_WITHOUT_A_WIN = ("SetEnv",)


def _refuse(state: Any, reason: str | None = None, reward: float = -1.0) -> None:
    """Stands in for TextArena's rule, under which a second invalid move in a row forfeits the game."""
    if not str(reason).startswith(_LOSING_MOVES):
        raise Refused(reason or "")
    state.set_outcome(reward=reward, reason=reason)


for _state_class in textarena.State.__subclasses__():
    _state_class.set_invalid_move = _refuse


class TextArenaTable:
    """Each player's view is the messages that the game sent to that player since their last move."""

    def __init__(self, game: Any) -> None:
        # Its observation wrappers repeat the whole history, which an agent here keeps for itself.
        self.action_wrappers = []
        self.shows_replies = True
        while isinstance(game, textarena.Wrapper):
            if isinstance(game, textarena.ActionWrapper):
                self.action_wrappers.append(type(game))
            elif isinstance(game, _HIDE_REPLIES):
                self.shows_replies = False
            game = game.env
        self.game = game

    def report(self) -> Report:
        state = self.game.state
        players = range(state.num_players)
        return Report([self._view(player) for player in players], [0.0 for _ in players], self._mover)

    def play(self, action: str) -> Report:
        for wrapper in self.action_wrappers:
            action = wrapper(self.game).action(action)
        self.game.state.observations[self._mover] = []
        done, _ = self.game.step(action)
        if not done:
            self.brief_mover()
            return self.report()
        state = self.game.state
        players = range(state.num_players)
        rewards = [float((state.rewards or {}).get(player, 0)) for player in players]
        endings = [state.game_info[player].get("reason") or "The game is over." for player in players]
        can_be_won = type(self.game).__name__ not in _GAMES_WITHOUT_A_WIN
        return Report(
            [f"{self._view(player)}\n[GAME] {endings[player]}".strip() for player in players],
            rewards,
            winners=[player for player in players if can_be_won and rewards[player] >= 1],
            done=True,
        )

    def brief_mover(self) -> None:
        """Some games add the state of play only when a player collects their messages."""
        player, messages = self.game.get_observation()
        self.game.state.observations[player] = messages

    @property
    def _mover(self) -> int:
        return int(self.game.state.current_player_id)

    def _view(self, player: int) -> str:
        state = self.game.state
        return "\n".join(
            f"[{state.role_mapping.get(sender, f'Player {sender}')}] {message}"
            for sender, message, kind in state.observations[player]
            if self.shows_replies or kind is not textarena.ObservationType.PLAYER_ACTION
        )


def open_table(setup: Setup, seed: int) -> TextArenaTable:
    require_known(setup, ENV_REGISTRY)
    made = TextArenaTable(textarena.make(setup.game, **setup.options))
    # A game says how many players it takes only by refusing other numbers.
    complaints = []
    for players in [setup.players] if setup.players else range(1, _MOST_PLAYERS + 1):
        table = made if setup.players else copy.deepcopy(made)
        try:
            table.game.reset(num_players=players, seed=seed)
        except (AssertionError, ValueError) as error:
            complaints.append(f"{setup.game} cannot start with players={players}: {error}")
        else:
            table.brief_mover()
            return table
    raise InputError(complaints[0])
