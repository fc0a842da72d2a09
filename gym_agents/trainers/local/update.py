"""One optimiser step over token rows, in micro-batches that fit a token budget."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeVar

import torch

from gym_agents.models.hf.model import HFModel
from gym_agents.models.hf.scoring import Masked
from gym_agents.models.hf.tree import shared_length
from gym_agents.trainers.losses import Known, policy_loss, token_weights
from gym_agents.trainers.rows import Row
from gym_agents.trainers.settings import Loss

AnyRow = TypeVar("AnyRow", bound=Masked)


@dataclass(frozen=True, slots=True)
class Objective:
    """What an update minimises. With no `loss`, that is the mean of -log p, as in imitation."""

    loss: Loss | None = None
    temperature: float = 1.0
    max_tokens: int = 1
    step: int = 0
    """Within the stage."""
    usual_entropy: dict[int, float] = field(default_factory=dict)
    """By turn."""


def update(
    policy: HFModel,
    optimiser: torch.optim.Optimizer,
    rows: Sequence[Row],
    objective: Objective,
    token_budget: int,
    max_grad_norm: float = 1.0,
) -> dict[str, float] | None:
    """Give the update's figures, or `None` if it was not finite, in which case the weights are untouched."""
    figures = accumulate_gradients(policy, rows, objective, token_budget)
    norm = apply_gradients(optimiser, figures["loss"], max_grad_norm)
    return None if norm is None else figures | {"grad_norm": norm}


def apply_gradients(optimiser: torch.optim.Optimizer, loss: float, max_grad_norm: float) -> float | None:
    norm = torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], max_grad_norm).item()
    is_finite = math.isfinite(norm + loss)
    if is_finite:
        optimiser.step()
    optimiser.zero_grad()
    return norm if is_finite else None


def accumulate_gradients(
    policy: HFModel, rows: Sequence[Row], objective: Objective, token_budget: int
) -> dict[str, float]:
    """Add the gradient of the whole batch's loss, and give its figures. The budget changes neither."""
    loss = objective.loss or Loss()
    lengths = [_sequence_lengths(row, loss) for row in rows]
    all_lengths = [length for each in lengths for length in each]
    weights = iter(token_weights(all_lengths, loss.aggregation, loss.length or objective.max_tokens))
    sequences = {id(row): [(n, next(weights)) for n in each] for row, each in zip(rows, lengths, strict=True)}
    sums: Counter[str] = Counter()
    total = gap = 0.0
    policy.network.train()
    for batch in micro_batches(rows, token_budget, as_tree=policy.uses_tree):
        predictions = policy.predict(batch)
        if loss.entropy:
            logprobs, entropy = predictions.logprobs_and_entropies(objective.temperature)
        else:
            logprobs, entropy = predictions.logprobs(objective.temperature), None
        del predictions
        known = _known(batch, [sequences[id(row)] for row in batch], objective, logprobs)
        if objective.loss:
            value, watched = policy_loss(logprobs, entropy, known, loss, objective.step)
            sums.update({name: each.sum().item() / sum(all_lengths) for name, each in watched.items()})
            gap = max(gap, (logprobs - known.sampler).abs().max().item())
        else:
            value = -(known.weights * logprobs).sum()
        value.backward()
        total += value.item()
    return {"loss": total, **sums, **({"logprob_gap": gap} if objective.loss else {})}


def measure(
    policy: HFModel, rows: Sequence[Masked], temperature: float, token_budget: int
) -> list[tuple[list[float], list[float]]]:
    """Give each row's log-probabilities and entropies, with no gradient."""
    found = {}
    for batch in micro_batches(rows, token_budget, as_tree=policy.uses_tree):
        with torch.no_grad():
            pair = policy.predict(batch).logprobs_and_entropies(temperature)
        parts = [values.split([sum(row.mask) for row in batch]) for values in pair]
        for row, logprobs, entropies in zip(batch, *parts, strict=True):
            found[id(row)] = logprobs.tolist(), entropies.tolist()
    return [found[id(row)] for row in rows]


def micro_batches(rows: Sequence[AnyRow], token_budget: int, *, as_tree: bool) -> Iterator[list[AnyRow]]:
    """Pack rows by the tokens that they cost: distinct ones in a tree, padded ones otherwise.

    A row longer than the budget goes alone.
    """
    batch: list[AnyRow] = []
    cost = 0
    for row in sorted(rows, key=lambda row: list(row.ids) if as_tree else [len(row.ids)]):
        if as_tree:
            cost += len(row.ids) - (shared_length(batch[-1].ids, row.ids) if batch else 0)
        else:
            cost = (len(batch) + 1) * len(row.ids)
        if batch and cost > token_budget:
            yield batch
            batch, cost = [], len(row.ids)
        batch.append(row)
    if batch:
        yield batch


def _sequence_lengths(row: Row, loss: Loss) -> list[int]:
    if loss.sequence == "row":
        return [sum(row.mask)]
    return [len(list(tokens)) for _, tokens in groupby(row.masked(row.turns))]


def _known(
    rows: Sequence[Row],
    sequences: Sequence[list[tuple[int, float]]],
    objective: Objective,
    like: torch.Tensor,
) -> Known:
    def flat(parts: Iterator[Sequence[float]]) -> torch.Tensor:
        return like.new_tensor([value for part in parts for value in part])

    spans = [
        (length, weight * row.weight)
        for row, own in zip(rows, sequences, strict=True)
        for length, weight in own
    ]
    usual = objective.usual_entropy
    usual_by_token = flat([usual[turn] for turn in row.masked(row.turns)] for row in rows) if usual else None
    return Known(
        advantages=flat(row.masked(row.advantages) for row in rows),
        weights=flat([weight] * length for length, weight in spans),
        sequences=flat([number] * length for number, (length, _) in enumerate(spans)).long(),
        sampler=flat(row.masked(row.logprobs) for row in rows),
        old=flat(row.old or row.masked(row.logprobs) for row in rows),
        reference=flat(row.reference or [] for row in rows) if rows[0].reference else None,
        usual_entropy=usual_by_token,
    )
