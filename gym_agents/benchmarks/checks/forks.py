"""Checks that a fork goes on as its original would have, and that neither disturbs the other."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from gym_agents.benchmarks.checks.subject import (
    NotPromised,
    Play,
    Subject,
    mixed_policy,
    random_policy,
    require_same,
)


def check_forks_equal(subject: Subject) -> str:
    count = 0
    for play, rest, place in _branch_points(subject):
        twin = _fork(play)
        with closing(twin.match):
            require_same(rest, list(twin.snapshots(mixed_policy)), f"{place}: in the fork")
        count += 1
    return f"{count} forks"


def check_forks_independent(subject: Subject) -> str:
    count = 0
    for play, rest, place in _branch_points(subject):
        waiting = _fork(play)
        with closing(waiting.match):
            for policy in (mixed_policy, random_policy):
                twin = _fork(play)
                with closing(twin.match):
                    twin.finish(policy)
            require_same(rest, list(play.snapshots(mixed_policy)), f"{place}: after its forks were played")
            play.match.reset(play.seed + 1)
            require_same(
                rest, list(waiting.snapshots(mixed_policy)), f"{place}: after its original was played"
            )
        count += 3
    return f"{count} forks"


def _branch_points(subject: Subject) -> Iterator[tuple[Play, list[str], str]]:
    """Stop episodes at their start, middle and last step. Give each with what should follow."""
    with subject.open() as match:
        if not match.forkable:
            raise NotPromised
        if not match.declared("repeatable", True):
            raise NotPromised("forks can only be compared in a repeatable environment")
        for seed in subject.replayed_seeds(match):
            expected = subject.transcript(seed)
            last = len(expected) - 2
            for step in sorted({0, (last + 1) // 2, last}):
                play = Play.begin(match, seed)
                while play.steps < step and not play.ended:
                    play.step(mixed_policy)
                yield play, expected[step:], f"seed {seed}, forked at step {step}"


def _fork(play: Play) -> Play:
    return replace(play, match=play.match.fork())
