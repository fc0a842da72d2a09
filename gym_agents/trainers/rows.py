"""The one builder of token rows. It only joins the ids that were recorded, and never tokenises."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self, TypeVar

from gym_agents.core.episode import Episode

Item = TypeVar("Item")


@dataclass(slots=True)
class Row:
    """One context of one seat. The mask is true on sampled ids that are trained, and nowhere else."""

    ids: list[int] = field(default_factory=list)
    mask: list[bool] = field(default_factory=list)
    advantages: list[float] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    """The sampler's, where the mask is true. Like `advantages`, it has an entry for each id."""
    turns: list[int] = field(default_factory=list)
    """For each id, how many turns the seat had taken before it."""
    seat: str = ""
    weight: float = 1.0
    """Multiplies the row's loss."""
    old: list[float] | None = None
    """The trained ids' log-probabilities before an update, where a trainer has computed them again."""
    reference: list[float] | None = None
    """The same under the policy that the stage began with."""

    @classmethod
    def of_reply(cls, context: Sequence[int], reply: Sequence[int]) -> Self:
        """Give a row to score, and not to train on."""
        return cls([*context, *reply], [False] * len(context) + [True] * len(reply))

    def masked(self, values: Sequence[Item]) -> list[Item]:
        return [value for value, is_trained in zip(values, self.mask, strict=True) if is_trained]


def build_rows(episode: Episode, advantages: Sequence[float | Sequence[float] | None]) -> list[Row]:
    """Give a row for each context of each seat that a trainable model played.

    Each turn has an advantage, or one for each sampled id. A turn with `None` is context and no more.
    """
    rows: dict[tuple[str, int], Row] = {}
    ends: dict[tuple[str, int], int] = {}
    taken = dict.fromkeys((turn.seat for turn in episode.turns), 0)
    for turn, advantage in zip(episode.turns, advantages, strict=True):
        taken[turn.seat] += 1
        if turn.tokens is None:
            continue
        added, sampled = turn.tokens.added, turn.tokens.sampled
        row = rows.setdefault((turn.seat, turn.context), Row(seat=turn.seat))
        row.ids += added + sampled
        row.mask += [False] * len(added) + [advantage is not None] * len(sampled)
        row.advantages += [0.0] * len(added)
        row.advantages += advantage if isinstance(advantage, Sequence) else [advantage or 0.0] * len(sampled)
        row.logprobs += [0.0] * len(added) + list(turn.tokens.logprobs or [0.0] * len(sampled))
        row.turns += [taken[turn.seat] - 1] * len(added + sampled)
        if not len(row.ids) == len(row.logprobs) == len(row.advantages):
            raise _fault(episode, "its log-probabilities or advantages do not match its sampled ids")
        if advantage is not None:
            ends[turn.seat, turn.context] = len(row.ids)
    for key, end in ends.items():
        row = rows[key]
        del row.ids[end:], row.mask[end:], row.advantages[end:], row.logprobs[end:], row.turns[end:]
        if not row.ids or row.mask[0] or not row.mask[-1]:
            raise _fault(episode, "it must start with a prompt and end with a reply")
        if not all(map(math.isfinite, row.advantages + row.logprobs)):
            raise _fault(episode, "it holds a value that is not finite")
    return [rows[key] for key in ends]


def whole_rows(episode: Episode) -> list[Row]:
    """Give the leads' rows, with every sampled id in the mask and no advantages yet."""
    leads = episode.leads
    return build_rows(episode, [0.0 if turn.seat in leads else None for turn in episode.turns])


def _fault(episode: Episode, fault: str) -> ValueError:
    return ValueError(f"A row of episode {episode.id} cannot be trained on: {fault}.")
