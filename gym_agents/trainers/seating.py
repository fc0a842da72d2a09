"""Reads a recipe's `seats`: which player takes each seat."""

import re
from collections.abc import Iterable, Mapping

from gym_agents.core.episode import OTHERS
from gym_agents.core.errors import InputError
from gym_agents.core.seating import role_of
from gym_agents.rollout.players import policy_of

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def names_seat(key: str, seat: str) -> bool:
    """A key is a seat, or a role: `scout` for `scout_0` and `scout_1`."""
    return key in (seat, role_of(seat))


def players_for(given: Mapping[str, str], seats: Iterable[str], supporting: Iterable[str]) -> dict[str, str]:
    """Seat the players. A supporting seat that is not named gets none, and follows its script."""
    players = {}
    for seat in seats:
        player = given.get(seat, given.get(role_of(seat)))
        if player is not None or seat not in supporting:
            players[seat] = given.get(OTHERS, "train") if player is None else player
    return players


def require_player(player: str) -> None:
    name = policy_of(player)
    if name is not None and (player.startswith("past-") or (":" in player and not _NAME.fullmatch(name))):
        raise InputError(
            f"seats: {player!r} must be train or frozen, or either and a name, as in train:buyer."
        )
