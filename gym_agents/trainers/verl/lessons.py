"""What each row of verl's batch is to teach, from the shared estimators. Nothing here needs torch."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError
from gym_agents.rollout.players import learners_only
from gym_agents.trainers.advantages.estimator import is_finite
from gym_agents.trainers.advantages.normalising import Floats
from gym_agents.trainers.advantages.trajectories import HEADS, ByTurn
from gym_agents.trainers.credit import batch_of, estimate, returns_differ, rows_of
from gym_agents.trainers.rows import Row, whole_rows
from gym_agents.trainers.stages import Reinforcement


@dataclass(frozen=True, slots=True)
class Lesson:
    """A row's advantages or value targets. Like verl's, they begin at the row's first sampled id."""

    name: str
    numbers: Sequence[float]
    mask: Sequence[bool]


@dataclass(slots=True)
class Lessons:
    """By group. A row with no signal is in neither list."""

    groups: int
    policy: list[list[Lesson]] = field(default_factory=list)
    critic: list[list[Lesson]] = field(default_factory=list)
    is_finite: bool = True


def rows_by_name(episode: Episode) -> dict[str, Row]:
    """Give the rows of an episode's learning seats, with every sampled id in the mask."""
    return {_name(episode, row): row for row in whole_rows(learners_only(episode))}


def prompt_length(row: Row) -> int:
    return row.mask.index(True)


def lessons_of(
    usable: Sequence[Episode],
    stage: Reinforcement,
    step_index: int,
    decode: Callable[[Sequence[int]], str],
    values: Mapping[str, Floats],
) -> Lessons:
    """`values` has the critic's output for each row, from its first sampled id."""
    batch = batch_of(usable, stage)
    if not batch.groups:
        return Lessons(0)
    read = [[_by_turn(each, values) for each in group] for group in batch.groups] if stage.critic else None
    result = estimate(batch, stage, values=read, decode=decode)
    lessons = Lessons(len(batch.groups), is_finite=is_finite(result.advantages))
    if not lessons.is_finite:
        return lessons
    if stage.critic:
        lessons.critic = _targets(batch.groups, result.targets, stage.estimator.name)
        # With equal returns, advantages are the critic's errors alone, which whitening would blow up.
        if step_index < stage.critic.warmup or not returns_differ(batch.groups):
            return lessons
    for group in rows_of(batch.groups, result.advantages):
        lessons.policy.append([each for episode, rows in group for each in _advantages(episode, rows)])
    return lessons


def _name(episode: Episode, row: Row) -> str:
    return f"{episode.id}/{row.seat}/{row.turns[0]}"


def _advantages(episode: Episode, rows: Sequence[Row]) -> list[Lesson]:
    """A row that ends in turns with no advantage is shorter than the one that verl holds."""
    wholes, lessons = rows_by_name(episode), []
    for row in rows:
        whole = wholes[name := _name(episode, row)]
        start, missing = prompt_length(whole), len(whole.ids) - len(row.ids)
        lessons.append(
            Lesson(name, row.advantages[start:] + [0.0] * missing, row.mask[start:] + [False] * missing)
        )
    return lessons


def _places(episode: Episode, row: Row) -> dict[int, list[int]]:
    """For each of the episode's turns in a row, give the places of its sampled ids."""
    own = [index for index, turn in enumerate(episode.turns) if turn.seat == row.seat]
    start, places = prompt_length(row), defaultdict(list)
    for place in np.flatnonzero(row.mask).tolist():
        places[own[row.turns[place]]].append(place - start)
    return places


def _by_turn(episode: Episode, values: Mapping[str, Floats]) -> list[Floats]:
    by_turn = [np.empty((0, HEADS))] * len(episode.turns)
    for name, row in rows_by_name(episode).items():
        for turn, places in _places(episode, row).items():
            by_turn[turn] = np.zeros((len(places), HEADS))
            by_turn[turn][:, 0] = values[name][places]
    return by_turn


def _targets(
    groups: Sequence[Sequence[Episode]], targets: ByTurn | None, estimator: str
) -> list[list[Lesson]]:
    if targets is None:
        raise InputError(f"{estimator} reads values, so it must give an Estimate's targets.")
    by_group = []
    for group, by_episode in zip(groups, targets, strict=True):
        lessons = []
        for episode, by_turn in zip(group, by_episode, strict=True):
            for name, row in rows_by_name(episode).items():
                wanted = np.full((len(row.ids) - prompt_length(row), HEADS), np.nan)
                for turn, places in _places(episode, row).items():
                    wanted[places] = by_turn[turn]
                if np.isfinite(wanted[:, 1:]).any():
                    raise InputError(f"{estimator} trains several value heads, and verl's critic has one.")
                if (mask := np.isfinite(wanted[:, 0])).any():
                    lessons.append(Lesson(name, np.where(mask, wanted[:, 0], 0).tolist(), mask.tolist()))
        by_group += [lessons] if lessons else []
    return by_group
