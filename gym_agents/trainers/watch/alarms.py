"""Warnings about a step, from its figures and those of the stage's earlier steps."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any

Figures = Mapping[str, Any]

_WINDOW = 5
_COLLAPSED_SHARE = 0.1
_SOLVED = 0.9
_SPIKE = 10


def warnings_for(row: Figures, earlier: Sequence[Figures]) -> list[str]:
    """Each warning is a fixed name, a colon, and what was seen."""
    is_sampled = row["method"] != "imitation"
    return [*_losses(row), *(_collapses(row, earlier) if is_sampled else ())]


def _losses(row: Figures) -> Iterator[str]:
    if row["skipped_updates"]:
        yield f"not finite: {row['skipped_updates']} updates were skipped, and changed no weight"
    elif not row["trained_groups"] and not row.get("critic_warmup"):
        yield "no signal: nothing in this batch tells better moves from worse, so it was not trained on"
    if row["errors"]:
        yield f"errors: {row['errors']} episodes were lost, and left out"
    if row["overflows"]:
        yield f"overflow: {row['overflows']} episodes filled the model's context"


def _collapses(row: Figures, earlier: Sequence[Figures]) -> Iterator[str]:
    def series(name: str) -> list[float]:
        return [each[name] for each in (*earlier, row) if each.get(name) is not None]

    unsolved = (row["success_rate"] or 0) < _SOLVED
    entropy, information, norms = series("entropy"), series("mutual_information"), series("grad_norm")
    if len(entropy) > _WINDOW and entropy[-1] < _COLLAPSED_SHARE * fmean(entropy[:_WINDOW]) and unsolved:
        yield f"entropy collapse: {entropy[-1]:.3g} a token, from {fmean(entropy[:_WINDOW]):.3g}"
    if "mutual_information" in row and information[-1] < _COLLAPSED_SHARE * max(information) > 0:
        yield f"template collapse: mutual information is {information[-1]:.3g}, from {max(information):.3g}"
    if row["grad_norm"] and len(norms) > _WINDOW and norms[-1] > _SPIKE * median(norms):
        yield f"gradient spike: a norm of {norms[-1]:.3g}, where {median(norms):.3g} is usual"
    rewards = series("mean_reward")
    means = [fmean(rewards[start : start + _WINDOW]) for start in range(len(rewards) - _WINDOW + 1)]
    if len(means) > _WINDOW:
        # Attempts at one task are alike, so a step counts for as many episodes as it has groups.
        groups = _WINDOW * max(fmean(series("groups")), 1)
        noise = 3 * fmean(series("reward_std")) * (2 / groups) ** 0.5
        if max(means) - means[-1] > max(noise, abs(max(means)) / 2):
            yield f"reward collapse: {means[-1]:.3g} over the last {_WINDOW} steps, from {max(means):.3g}"
