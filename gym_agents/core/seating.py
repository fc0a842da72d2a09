"""A game's seats, and the scripts that play them when no agent does."""

from collections.abc import Mapping, Sequence
from typing import Any

from gym_agents.core.base import EnvBase
from gym_agents.core.errors import InputError, require_choice, unknown_name


class Seated(EnvBase):
    """The part of `TextGame` that says who can sit where."""

    seats: Sequence[str] = ()
    supporting_seats: Sequence[str] = ()
    """Seats that only set the scene. A script plays them by default, and they are not benchmarked."""
    scripts: Mapping[str, Sequence[str]] = {}
    """The names of the scripts that each seat can follow."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.casting: dict[str, str] = {}
        """The scripts that were chosen by name. For other seats the game chooses, from the seed."""

    def cast(self, seat: str, name: str) -> None:
        """Choose the script that a seat follows. It holds from the next move on, and across resets."""
        seat = find_seat(seat, self.seats)
        require_choice(f"script of {seat}", name, self.scripts.get(seat, ()))
        self.casting[seat] = name

    def script(self, seat: str) -> str:
        """Give the reply of a seat's script. It changes nothing."""
        raise InputError(f"{type(self).__name__} has no script for {seat}.")

    def _made_again(self) -> Any:
        twin = super()._made_again()
        twin.casting = dict(self.casting)
        return twin


def find_seat(name: str, seats: Sequence[str]) -> str:
    """Give the seat that a user means. `customer` will do for `customer_0`, if there is no other."""
    found = [name] if name in seats else [seat for seat in seats if role_of(seat) == name]
    if len(found) != 1:
        raise InputError(unknown_name("seat", name, seats))
    return found[0]


def role_of(seat: str) -> str:
    """The role of `scout_0` and `scout_1` is `scout`."""
    return seat.rpartition("_")[0]
