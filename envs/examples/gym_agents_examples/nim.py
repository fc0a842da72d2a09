"""A game of two seats that take turns."""

import functools
import operator
import random
from collections.abc import Mapping

from gym_agents import GameOutcome, InvalidAction, TextGame


class Nim(TextGame):
    seats = ("player_0", "player_1")
    instructions = "Take stones from one pile, as in `2 from b`. Whoever takes the last stone wins."
    max_turns = 40

    def generate(self, rng: random.Random) -> tuple[dict[str, int], int]:
        return {name: rng.randint(1, 7) for name in "abc"}, rng.randrange(2)

    def start(self) -> None:
        self.piles: dict[str, int] = dict(self.task[0])

    def movers(self) -> list[str]:
        return [self.seats[(self.task[1] + self.turn) % 2]]

    def view(self, seat: str) -> str:
        return ", ".join(f"{name}: {size}" for name, size in self.piles.items())

    def choices(self, seat: str) -> list[str]:
        return [f"{count} from {name}" for name, size in self.piles.items() for count in range(1, size + 1)]

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        [(seat, action)] = actions.items()
        if action not in self.choices(seat):
            raise InvalidAction("That is not a legal move. Reply as in `2 from b`.")
        count, _, name = action.split()
        self.piles[name] -= int(count)
        return GameOutcome(success=[] if any(self.piles.values()) else [seat])

    def oracle(self, seat: str) -> str:
        balance = functools.reduce(operator.xor, self.piles.values())
        for name, size in self.piles.items():
            if size ^ balance < size:
                return f"{size - (size ^ balance)} from {name}"
        return self.choices(seat)[0]
