"""One optimiser step over token rows, in micro-batches that fit a token budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from gym_agents.models.hf.model import HFModel
from gym_agents.models.hf.tree import shared_length
from gym_agents.trainers.losses import clipped_loss, imitation_loss
from gym_agents.trainers.recipe import Grpo, Stage
from gym_agents.trainers.rows import Row


@dataclass(frozen=True, slots=True)
class Update:
    loss: float
    grad_norm: float
    logprob_gap: float
    """The largest difference between a token's log-probability here and in the sampler."""
    applied: bool
    """False if the gradient was not finite, in which case the weights are untouched."""


def update(
    policy: HFModel, optimiser: torch.optim.Optimizer, rows: Sequence[Row], stage: Stage, token_budget: int
) -> Update:
    loss, gap = accumulate_gradients(policy, rows, stage, token_budget)
    norm = torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], stage.max_grad_norm)
    applied = bool(norm.isfinite())
    if applied:
        optimiser.step()
    optimiser.zero_grad()
    return Update(loss, norm.item(), gap, applied)


def accumulate_gradients(
    policy: HFModel, rows: Sequence[Row], stage: Stage, token_budget: int
) -> tuple[float, float]:
    """Add the gradient of the mean loss over all trained tokens. The budget does not change it."""
    trained_tokens = sum(sum(row.mask) for row in rows)
    total = gap = 0.0
    policy.network.train()
    for batch in micro_batches(rows, token_budget, as_tree=policy.uses_tree):
        if isinstance(stage, Grpo):
            logprobs = policy.score(batch, stage.temperature)
            old = logprobs.new_tensor([value for row in batch for value in row.masked(row.logprobs)])
            advantages = logprobs.new_tensor([value for row in batch for value in row.masked(row.advantages)])
            losses = clipped_loss(logprobs, old, advantages, stage.clip)
            gap = max(gap, (logprobs - old).abs().max().item())
        else:
            losses = imitation_loss(policy.score(batch))
        loss = losses.sum() / trained_tokens
        loss.backward()
        total += loss.item()
    return total, gap


def micro_batches(rows: Sequence[Row], token_budget: int, *, as_tree: bool) -> Iterator[list[Row]]:
    """Pack rows by the tokens that they cost: distinct ones in a tree, padded ones otherwise.

    A row longer than the budget goes alone.
    """
    batch: list[Row] = []
    cost = 0
    for row in sorted(rows, key=lambda row: row.ids if as_tree else [len(row.ids)]):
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
