"""`TextArena-v0`: any game of the `textarena` package, for one player or several."""

import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gym_agents.core.errors import InputError, require_count, require_extra
from gym_agents.core.game import GameOutcome, TextGame
from gym_agents.core.one_seat import OneSeat, Opponent
from gym_agents.envs.bridges.hosted_env import DEFAULT_TURNS, HostedEnv
from gym_agents.envs.bridges.hosting.client import RemoteGame
from gym_agents.envs.bridges.hosting.protocol import Setup

_INSTRUCTIONS = "Follow the rules in the first message. Put each move in square brackets, as they show."


class TextArenaSolo(HostedEnv):
    instructions = _INSTRUCTIONS

    def __init__(self, setup: Setup, **options: Any) -> None:
        super().__init__(**options)
        self.connect(setup)


class TextArenaGame(TextGame):
    """A seat whose move is refused moves again, and the others are not told."""

    instructions = _INSTRUCTIONS
    has_splits = False

    def __init__(self, setup: Setup, **options: Any) -> None:
        self.seats = tuple(f"player_{index}" for index in range(setup.players or 0))
        self.max_turns = DEFAULT_TURNS * len(self.seats)
        super().__init__(**options)
        self.remote = RemoteGame(setup)
        self.task_type = setup.game
        self.repeatable = self.forkable = not setup.network

    @staticmethod
    def require_installed() -> None:
        require_extra("textarena", "textarena")

    def generate(self, rng: random.Random) -> int:
        return rng.getrandbits(31)

    def start(self) -> None:
        self.report = self.remote.begin(self.task)
        self._refusals = dict.fromkeys(self.seats, 0)
        self._earlier_views: dict[str, list[str]] = {seat: [] for seat in self.seats}

    def movers(self) -> list[str]:
        return [self.seats[self.report.mover]]

    def view(self, seat: str) -> str:
        return self.report.views[self.seats.index(seat)]

    def visible_state(self, seat: str) -> list[str]:
        return [*self._earlier_views[seat], self.view(seat)]

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        [(mover, action)] = actions.items()
        seen = self.view(mover)
        self.report = report = self.remote.play(action)
        if report.complaint:
            self._refusals[mover] += 1
        else:
            self._earlier_views[mover].append(seen)
        is_cut_off = not report.done and self.turn + 1 >= self.max_turns
        scores = self._forfeits() if is_cut_off else report.rewards
        return GameOutcome(
            done=report.done,
            success=[self.seats[index] for index in report.winners],
            rewards={seat: {"task": score} for seat, score in zip(self.seats, scores, strict=True)},
            invalid={mover: report.complaint},
        )

    def close(self) -> None:
        self.remote.close()

    def _forfeits(self) -> list[float]:
        """Without this, a losing seat would earn more by stalling to the turn limit than by playing on."""
        most = max(self._refusals.values())
        return [-1.0 if 0 < self._refusals[seat] == most else 0.0 for seat in self.seats]


def TextArenaBridge(
    *,
    game: str,
    players: int | None = None,
    game_options: dict[str, Any] | None = None,
    network: bool = False,
    seat: str | None = None,
    opponent: Opponent | None = None,
    split: str = "train",
    max_turns: int | None = None,
    render_mode: str | None = None,
) -> TextArenaGame | TextArenaSolo | OneSeat:
    """Give a Gymnasium environment for one player or one `seat`, and otherwise a PettingZoo one."""
    TextArenaGame.require_installed()
    if seat is not None or opponent is not None:
        # `make` does this for a class, but cannot know that a function will give a game.
        forwarded = {"game": game, "players": players, "game_options": game_options, "network": network}
        return OneSeat(
            "TextArena-v0", seat, opponent, render_mode, split=split, max_turns=max_turns, **forwarded
        )
    if players is not None:
        require_count("players", players)
    setup = Setup("text_arena", game, game_options or {}, network, players)
    seats = len(RemoteGame(setup).describe().views)
    if players not in (None, seats):
        raise InputError(f"{game} has {seats} players, not {players}.")
    kind = TextArenaSolo if seats == 1 else TextArenaGame
    return kind(replace(setup, players=seats), split=split, max_turns=max_turns, render_mode=render_mode)
