"""Shows that `TeamSearch-v0` is at chance without messages, and solved with them."""

import argparse
import itertools
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gym_agents.core.match import Match
from gym_agents.envs.team.search.game import LEVELS, TeamSearch
from gym_agents.envs.team.search.trail import PASS, Trail

Policy = Callable[[Match, str], str]

_STANDARD_ERRORS = 4


class EveryTrail(TeamSearch):
    """Serves all the ways to link one easy task's words."""

    def __init__(self, **options: Any) -> None:
        super().__init__(difficulty="easy", split="all", **options)
        trail = self.draw(0)
        orders = [itertools.permutations(to, len(of)) for of, to in itertools.pairwise(trail.layers)]
        self.use_tasks(replace(trail, targets=targets) for targets in itertools.product(*orders))


def best_of_all_strategies() -> tuple[Fraction, int]:
    """Try every pair of maps from what a silent scout sees to a place. Chance only mixes such pairs."""
    match = Match.of(EveryTrail(messages=False))
    cases = []
    for seed in range(match.env.num_tasks):
        match.reset(seed)
        seen = {seat: [match.observations[seat]] for seat in match.seats}
        while match.env.turn < match.env.max_turns - 1:
            match.step({seat: match.oracle(seat) for seat in match.seats})
            seen = {seat: [*seen[seat], match.observations[seat]] for seat in match.seats}
        cases.append(({seat: "\n".join(texts) for seat, texts in seen.items()}, match.env.task.answer))

    def tasks_won(seat: str) -> Iterator[set[int]]:
        views = sorted({seen[seat] for seen, _ in cases})
        for places in itertools.product(match.env.task.places, repeat=len(views)):
            strategy = dict(zip(views, places, strict=True))
            yield {index for index, (seen, answer) in enumerate(cases) if strategy[seen[seat]] == answer}

    wins = [len(first & second) for first, second in itertools.product(*map(tasks_won, match.seats))]
    return Fraction(max(wins), len(cases)), len(wins)


def success_rate(policy: Policy, tasks: int, **options: Any) -> float:
    match, wins = Match.of(TeamSearch(split="test", **options)), 0
    for seed in range(tasks):
        match.reset(seed)
        while match.ending is None:
            match.step({seat: policy(match, seat) for seat in match.movers})
        wins += match.succeeded(match.seats[0])
    return wins / tasks


def fitted_rate(difficulty: Any, tasks: int) -> float:
    """Fit one scout's guess to the pattern of its own links on training tasks, and try it on test tasks."""

    def examples(split: str) -> Iterator[tuple[object, int]]:
        game = TeamSearch(difficulty=difficulty, split=split)
        for trail in map(game.draw, range(tasks)):
            yield _pattern(trail), trail.places.index(trail.answer)

    counts: defaultdict[object, Counter[int]] = defaultdict(Counter)
    for pattern, place in examples("train"):
        counts[pattern][place] += 1
    guesses = {pattern: places.most_common(1)[0][0] for pattern, places in counts.items()}
    return sum(guesses.get(pattern, 0) == place for pattern, place in examples("test")) / tasks


def _pattern(trail: Trail) -> tuple[int, ...]:
    """The last hop is the one that names places, so its holder has the best hope."""
    return tuple(map(trail.places.index, trail.targets[-1]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=3000)
    tasks, rng = parser.parse_args().tasks, random.Random(0)
    best, pairs = best_of_all_strategies()
    print(f"The best of all {pairs:,} silent strategies for an easy task wins {best} of the time.\n")
    holds = best == Fraction(1, LEVELS["easy"].places)
    print("| Difficulty | Chance | Oracle | Best silent team | A fitted scout alone | Random team |")
    print("|---|---|---|---|---|---|")
    for name, level in LEVELS.items():
        chance = 1 / level.places
        talking = success_rate(Match.oracle, tasks, difficulty=name)
        silent = success_rate(Match.oracle, tasks, difficulty=name, messages=False)
        alone = fitted_rate(name, tasks)
        blind = success_rate(
            lambda match, seat: rng.choice(match.infos[seat].get("choices", [PASS])), tasks, difficulty=name
        )
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in (chance, talking, silent, alone, blind))} |")
        margin = _STANDARD_ERRORS * math.sqrt(chance * (1 - chance) / tasks)
        holds &= talking == 1 and max(silent, alone) <= chance + margin
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
