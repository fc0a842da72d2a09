"""Losses for each token. The trainer sums them and divides by the whole batch's token count."""

import torch


def imitation_loss(logprobs: torch.Tensor) -> torch.Tensor:
    """-log p(token)."""
    return -logprobs


def clipped_loss(
    logprobs: torch.Tensor, old_logprobs: torch.Tensor, advantages: torch.Tensor, clip: float
) -> torch.Tensor:
    """max(-A r, -A clip(r, 1 - e, 1 + e)), with r = p / p_old. PPO, from Schulman et al. (2017)."""
    ratio = (logprobs - old_logprobs).clamp(-20, 20).exp()
    return torch.maximum(-advantages * ratio, -advantages * ratio.clamp(1 - clip, 1 + clip))
