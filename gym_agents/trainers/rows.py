"""The one builder of token rows. It only joins the ids that were recorded, and never tokenises."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from gym_agents.core.episode import Episode


@dataclass(slots=True)
class Row:
    """One context of one seat. The mask is true on the ids that the policy sampled, and nowhere else."""

    ids: list[int] = field(default_factory=list)
    mask: list[bool] = field(default_factory=list)
    advantages: list[float] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    """The sampler's, where the mask is true. Like `advantages`, it has an entry for each id."""

    def masked(self, values: Sequence[float]) -> list[float]:
        return [value for value, is_trained in zip(values, self.mask, strict=True) if is_trained]


def build_rows(episode: Episode, advantages: Sequence[float]) -> list[Row]:
    """Give a row for each context of each seat that a trainable model played, from an advantage a turn."""
    rows: dict[tuple[str, int], Row] = {}
    for turn, advantage in zip(episode.turns, advantages, strict=True):
        if turn.tokens is None:
            continue
        added, sampled = turn.tokens.added, turn.tokens.sampled
        row = rows.setdefault((turn.seat, turn.context), Row())
        row.ids += added + sampled
        row.mask += [False] * len(added) + [True] * len(sampled)
        row.advantages += [0.0] * len(added) + [advantage] * len(sampled)
        row.logprobs += [0.0] * len(added) + list(turn.tokens.logprobs or [0.0] * len(sampled))
    for row in rows.values():
        _validate(row, episode)
    return list(rows.values())


def _validate(row: Row, episode: Episode) -> None:
    if len(row.logprobs) != len(row.ids):
        fault = "its log-probabilities do not match its sampled ids"
    elif not row.ids or row.mask[0] or not row.mask[-1]:
        fault = "it must start with a prompt and end with a reply"
    elif not all(map(math.isfinite, row.advantages + row.logprobs)):
        fault = "it holds a value that is not finite"
    else:
        return
    raise ValueError(f"A row of episode {episode.id} cannot be trained on: {fault}.")
