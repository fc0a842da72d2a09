"""From a step's episodes to the groups that an estimator sees, and from its advantages to rows."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, TypeVar

from gym_agents.core.episode import Episode
from gym_agents.core.hashing import derive_rng
from gym_agents.rollout.players import learners_only
from gym_agents.trainers.advantages.normalising import all_equal
from gym_agents.trainers.advantages.trajectories import (
    ByTurn,
    Estimate,
    Group,
    Groups,
    Trajectory,
    by_turn,
    peers_of,
    trajectories_of,
)
from gym_agents.trainers.filters import filtered
from gym_agents.trainers.rows import Row, build_rows
from gym_agents.trainers.stages import Imitation, Reinforcement, Rejection, Stage

Item = TypeVar("Item")
RowsByGroup = list[list[tuple[Episode, list[Row]]]]


@dataclass(frozen=True, slots=True)
class Batch:
    groups: list[Group]
    counterfactuals: Mapping[str, Sequence[Episode]]


def batch_of(episodes: Iterable[Episode], stage: "Stage | None" = None) -> Batch:
    """Sort episodes into groups, paid and filtered as the stage says. Only learning seats are leads."""
    scored = (learners_only(each) for each in episodes if each.scored)
    ordered = sorted(scored, key=lambda each: (each.group, each.attempt))
    if isinstance(stage, Reinforcement):
        if stage.shuffle_rewards:
            ordered = _shuffled(
                ordered, derive_rng("control", [(each.id, each.task.seed) for each in ordered])
            )
        penalty = 0.0 if "invalid_penalty" in stage.estimator.takes else stage.invalid_penalty
        if stage.reward_scale != 1 or penalty:
            ordered = [_paid(episode, stage.reward_scale, penalty) for episode in ordered]
    by_name: dict[str, list[Episode]] = defaultdict(list)
    counterfactuals: dict[str, list[Episode]] = defaultdict(list)
    for episode in ordered:
        if episode.changed_seat:
            counterfactuals[episode.parent or ""].append(episode)
        else:
            by_name[episode.group].append(episode)
    groups: list[Group] = [group for group in by_name.values() if group[0].leads]
    rule = stage.filter if isinstance(stage, Reinforcement) else None
    return Batch(filtered(groups, rule) if rule else groups, dict(counterfactuals))


def estimate(batch: Batch, stage: Stage, **supplied: Any) -> Estimate:
    """Give each turn its advantage. In imitation, that is 1 for a turn to copy."""
    if isinstance(stage, Reinforcement):
        given = {"counterfactuals": batch.counterfactuals, "invalid_penalty": stage.invalid_penalty}
        return stage.estimator(batch.groups, **given, **supplied)
    return Estimate(_to_imitate(batch.groups, stage))


def rows_of(groups: Groups, advantages: ByTurn) -> RowsByGroup:
    """Build the learning seats' rows, by group and episode. Whatever has no signal is left out."""
    by_group = []
    for group, by_episode in zip(groups, advantages, strict=True):
        kept = []
        for episode, values in zip(group, by_episode, strict=True):
            leads = episode.leads
            rows = [row for row in build_rows(episode, values) if row.seat in leads and any(row.advantages)]
            if rows:
                kept.append((episode, rows))
        if kept:
            by_group.append(kept)
    return by_group


def minibatches(groups: list[list[Item]], stage: Stage, seed: int, step: int) -> Iterator[list[Item]]:
    """Deal whole groups out to the updates, in another order for each further epoch."""
    parts = min(stage.updates, len(groups))
    for epoch in range(stage.epochs):
        if epoch:
            groups = derive_rng("epoch", seed, step, epoch).sample(groups, len(groups))
        yield from ([item for group in groups[part::parts] for item in group] for part in range(parts))


def returns_differ(groups: Groups) -> bool:
    """Say whether any seat's returns differ anywhere in the batch."""
    by_seat: dict[str, list[float]] = defaultdict(list)
    for each in trajectories_of(groups):
        by_seat[each.seat].append(each.total)
    return not all(map(all_equal, by_seat.values()))


def charges(batch: Batch, stage: Reinforcement) -> dict[str, float]:
    """Give what a seat in the batch is paid on average by `invalid_penalty` and by a KL reward, if set."""
    trajectories, found = trajectories_of(batch.groups), {}
    if stage.invalid_penalty:
        found["invalid_penalty"] = fmean(
            -each.penalties(stage.invalid_penalty).sum() for each in trajectories
        )
    if stage.loss.kl and stage.loss.kl.use == "reward":
        found["kl"] = fmean(each.episode.seats[each.seat].rewards.get("kl", 0.0) for each in trajectories)
    return found


def with_costs(episode: Episode, name: str, costs: Sequence[float]) -> Episode:
    """Charge each turn a reward part, and its seat the sum."""
    seats, turns = dict(episode.seats), []
    for turn, cost in zip(episode.turns, costs, strict=True):
        turns.append(replace(turn, rewards={**turn.rewards, name: -cost}) if cost else turn)
        if cost:
            totals = seats[turn.seat].rewards
            seats[turn.seat] = replace(seats[turn.seat], rewards={**totals, name: totals.get(name, 0) - cost})
    return replace(episode, turns=tuple(turns), seats=seats)


def _paid(episode: Episode, scale: float, penalty: float) -> Episode:
    def scaled(rewards: Mapping[str, float]) -> dict[str, float]:
        return {name: scale * part for name, part in rewards.items()}

    episode = replace(
        episode,
        turns=tuple(replace(turn, rewards=scaled(turn.rewards)) for turn in episode.turns),
        seats={name: replace(seat, rewards=scaled(seat.rewards)) for name, seat in episode.seats.items()},
    )
    return with_costs(episode, "invalid_penalty", [0 if turn.valid else penalty for turn in episode.turns])


def _shuffled(episodes: list[Episode], rng: random.Random) -> list[Episode]:
    """Pay each seat, at its last turn, what it earned in another episode of the batch."""
    paid = []
    for episode, other in zip(episodes, rng.sample(episodes, len(episodes)), strict=True):
        results = {name: other.seats.get(name, other) for name in episode.seats}
        seats = {
            name: replace(seat, rewards={"task": results[name].reward}, success=results[name].success)
            for name, seat in episode.seats.items()
        }
        last = {turn.seat: index for index, turn in enumerate(episode.turns)}
        turns = [
            replace(turn, rewards=seats[turn.seat].rewards if last[turn.seat] == index else {})
            for index, turn in enumerate(episode.turns)
        ]
        paid.append(replace(episode, turns=tuple(turns), seats=seats))
    return paid


def _to_imitate(groups: Groups, stage: Imitation | Rejection) -> ByTurn:
    """Copy the valid turns of the kept attempts. Of attempts that are word for word the same, one is kept."""
    chosen: list[Trajectory] = []
    for peers in peers_of(groups):
        returns = [each.total for each in peers]
        if stage.keep == "success":
            peers = [each for each in peers if each.episode.seats[each.seat].success]
        elif stage.keep == "best":
            peers = [] if all_equal(returns) else [each for each in peers if each.total == max(returns)]
        chosen += {tuple(turn.reply for turn in each.turns): each for each in peers}.values()
    return by_turn(groups, ((each, [1.0 if turn.valid else None for turn in each.turns]) for each in chosen))
