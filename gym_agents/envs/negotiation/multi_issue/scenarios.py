"""The items on the table, what they are worth to each side, and how good a division is."""

import functools
import itertools
import operator
import random
from dataclasses import dataclass
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text

Counts = tuple[int, ...]

KINDS = ("book", "hat", "ball", "cup", "pen")
POINTS = 10
_MOST_OF_A_KIND = 4
_MOST_IN_A_FILE = 9


@dataclass(frozen=True, slots=True)
class Scenario:
    """A division is written as the counts that side 0 gets."""

    counts: Counts
    values: tuple[Counts, Counts]
    """Each side's secret points for one item of each kind."""

    def portion(self, side: int, division: Counts) -> Counts:
        """Give what a side gets. The same call turns that back into a division."""
        return tuple(map(operator.sub, self.counts, division)) if side else division

    def points(self, side: int, division: Counts) -> int:
        return total(self.values[side], self.portion(side, division))

    def content(self) -> object:
        """The same for scenarios that differ only in the order of the seats or of the kinds."""
        return min(
            sorted(zip(self.counts, *values, strict=True)) for values in (self.values, self.values[::-1])
        )

    def best_joint_score(self) -> int:
        return total(tuple(map(max, *self.values)), self.counts)

    def is_pareto_optimal(self, division: Counts) -> bool:
        """Say whether no other division gives one side more and the other no less."""
        first, second = self.points(0, division), self.points(1, division)
        outcomes = {(0, 0)}
        for count, one, other in zip(self.counts, *self.values, strict=True):
            gains = [(taken * one, (count - taken) * other) for taken in range(count + 1)]
            outcomes = {(a + c, b + d) for a, b in outcomes for c, d in gains}
        return not any(a >= first and b >= second and a + b > first + second for a, b in outcomes)


def total(values: Counts, counts: Counts) -> int:
    return sum(map(operator.mul, values, counts))


@functools.lru_cache(maxsize=4096)
def portions_by_points(counts: Counts, values: Counts) -> dict[int, list[Counts]]:
    """Group, from the fewest points up, the portions that hold nothing worthless to their owner."""
    ranges = [range(count + 1 if value else 1) for count, value in zip(counts, values, strict=True)]
    groups: dict[int, list[Counts]] = {}
    for portion in itertools.product(*ranges):
        groups.setdefault(total(values, portion), []).append(portion)
    return dict(sorted(groups.items()))


def generate_scenario(rng: random.Random, kinds: int) -> Scenario:
    """With three kinds, these are the rules of Deal or No Deal (Lewis et al. 2017)."""
    while True:
        counts = tuple(rng.randint(1, _MOST_OF_A_KIND) for _ in range(kinds))
        if abs(sum(counts) - 2 * kinds) > 1 or not (valuations := _valuations(counts, POINTS)):
            continue
        values = rng.choice(valuations), rng.choice(valuations)
        if all(map(max, *values)) and any(map(min, *values)):
            return Scenario(counts, values)


@functools.cache
def _valuations(counts: Counts, points: int) -> list[Counts]:
    if not counts:
        return [] if points else [()]
    return [
        (value, *rest)
        for value in range(points // counts[0] + 1)
        for rest in _valuations(counts[1:], points - value * counts[0])
    ]


def read_scenarios(path: Path) -> list[Scenario]:
    """Read two lines a scenario, one a side, each with a count and then a value for every kind."""
    lines = [(number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip()]
    sides = [_read_side(f"{path}, line {number}", line) for number, line in lines]
    if not sides or len(sides) % 2:
        raise InputError(f"{path} has {len(sides)} lines. It needs two for each scenario.")
    scenarios = []
    for (counts, first), (again, second), (number, _) in zip(
        sides[::2], sides[1::2], lines[1::2], strict=True
    ):
        if counts != again:
            raise InputError(f"{path}, line {number}: the counts differ from those of the line before.")
        scenarios.append(Scenario(counts, (first, second)))
    return scenarios


def _read_side(place: str, line: str) -> tuple[Counts, Counts]:
    words = line.replace(",", " ").split()
    are_whole = all(word.isascii() and word.isdigit() and len(word) < 7 for word in words)
    if not are_whole or len(words) not in range(4, 2 * len(KINDS) + 1, 2):
        raise InputError(f"{place}: give a whole count and value for each of 2 to {len(KINDS)} kinds.")
    counts, values = tuple(map(int, words[::2])), tuple(map(int, words[1::2]))
    if not all(1 <= count <= _MOST_IN_A_FILE for count in counts) or not any(values):
        raise InputError(f"{place}: counts must be from 1 to {_MOST_IN_A_FILE}, and some value above 0.")
    return counts, values
