"""Losses over flat tensors with an entry for each trained token.

Each token has a weight that is fixed over the whole batch, so the micro-batch size cannot change a gradient.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from gym_agents.trainers.settings import Aggregation, Correction, Corridor, Loss


@dataclass(frozen=True, slots=True)
class Known:
    """What is known of the tokens before an update."""

    advantages: torch.Tensor
    weights: torch.Tensor
    sequences: torch.Tensor
    """The number of each token's sequence, from 0."""
    sampler: torch.Tensor
    old: torch.Tensor
    """Log-probabilities under the weights that the step began with."""
    reference: torch.Tensor | None = None
    usual_entropy: torch.Tensor | None = None
    """The mean entropy so far at each token's turn."""


def token_weights(lengths: Sequence[int], mode: Aggregation, constant: int) -> list[float]:
    """Give the weight of one token of each sequence. The batch's loss is the weighted sum over tokens."""
    count, tokens = len(lengths), sum(lengths)
    divisors = {
        "token-mean": tokens,
        "seq-mean-token-sum": count,
        "seq-mean-token-sum-norm": count * constant,
        "token-sum-norm": constant,
    }
    return [1 / divisors.get(mode, count * length) for length in lengths]


def policy_loss(
    logprobs: torch.Tensor, entropy: torch.Tensor | None, known: Known, loss: Loss, step: int
) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
    """Give the sum of w l - eta (H - corridor) + beta KL, and for each token what is watched.

    l = max(-A r, -A clip(r)), and at most -A c where A < 0: Schulman et al. (2017), Ye et al. (2020).
    """
    change = logprobs - known.old
    if loss.ratio == "sequence":
        # GSPO (Zheng et al. 2025): each token has its sequence's ratio, and a gradient of its own.
        mean = _by_sequence(change.detach(), known.sequences, "mean")
        ratio = (mean + logprobs - logprobs.detach()).clamp(max=10).exp()
    else:
        ratio = change.clamp(-20, 20).exp()
    plain = -known.advantages * ratio
    clipped = torch.maximum(plain, -known.advantages * ratio.clamp(1 - loss.clip_low, 1 + loss.clip_high))
    bound = -known.advantages * (loss.dual_clip or math.inf)
    is_bound = (known.advantages < 0) & (clipped > bound)
    losses = torch.where(is_bound, bound, clipped)
    watched = {"clip_fraction": clipped > plain, "dual_clip_fraction": is_bound, "approx_kl": -change}
    if loss.tis:
        losses = losses * importance_weights(known, loss.tis)
    if entropy is not None:
        losses = losses - loss.entropy * entropy
        if loss.corridor and known.usual_entropy is not None:
            weight = loss.entropy * loss.corridor.weight * corridor_weight(step, loss.corridor.steps)
            losses = losses + weight * corridor_penalty(entropy, known.usual_entropy, loss.corridor)
    if loss.kl and known.reference is not None:
        watched["kl"] = kl_divergence(logprobs, known.reference, loss.kl.form_in_use)
        losses = losses + loss.kl.weight * watched["kl"]
    return (known.weights * losses).sum(), {name: each.detach() for name, each in watched.items()}


def importance_weights(known: Known, correction: Correction) -> torch.Tensor:
    """w = min(p_old / p_sampler, cap), of a token or of its whole sequence."""
    gap = known.old - known.sampler
    gap = _by_sequence(gap, known.sequences, "sum") if correction.level == "sequence" else gap
    return gap.clamp(-20, 20).exp().clamp(max=correction.cap)


def kl_divergence(logprobs: torch.Tensor, reference: torch.Tensor, form: str) -> torch.Tensor:
    """With d = log(p / p_ref): k1 = d, k2 = d^2 / 2, k3 = exp(-d) + d - 1. Schulman (2020)."""
    gap = logprobs - reference
    if form == "k3":
        gap = gap.clamp(-20, 20)
        return ((-gap).exp() + gap - 1).clamp(max=10)
    return gap if form == "k1" else gap**2 / 2


def corridor_penalty(entropy: torch.Tensor, usual: torch.Tensor, corridor: Corridor) -> torch.Tensor:
    """EPO, from Xu et al. (2025), arXiv:2509.22576. The default, a hinge, is a variant with a gradient."""
    low, high = corridor.low * usual, corridor.high * usual
    if corridor.flat_penalty:
        return ((entropy <= low) | (entropy >= high)).to(entropy.dtype) * corridor.flat_penalty
    return (low - entropy).relu() + (entropy - high).relu()


def corridor_weight(step: int, steps: int) -> float:
    """Falls from 1 to about 0.8 over the first half of `steps`, and to 0.04 over the second."""
    halves = min(step / steps, 1) * 2
    return 0.8 + 0.2 * math.exp(-2 * halves) if halves <= 1 else 0.8 * math.exp(-3 * (halves - 1))


def value_loss(
    values: torch.Tensor, old: torch.Tensor, targets: torch.Tensor, clip: float | None
) -> torch.Tensor:
    """max((V - y)^2, (clip(V, V_old - c, V_old + c) - y)^2) / 2, for each value."""
    near = values if clip is None else old + (values - old).clamp(-clip, clip)
    return torch.maximum((values - targets) ** 2, (near - targets) ** 2) / 2


def _by_sequence(values: torch.Tensor, sequences: torch.Tensor, reduce: str) -> torch.Tensor:
    blank = values.new_zeros(int(sequences.max()) + 1)
    return blank.scatter_reduce(0, sequences, values, reduce, include_self=False)[sequences]
