"""Means with honest 95% intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev, variance

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    """Give the 95% score interval of Wilson (1927), which stays sensible at 0% and 100%."""
    shrink = 1 + _Z**2 / size
    centre = (rate + _Z**2 / (2 * size)) / shrink
    half = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2)) / shrink
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def success_interval(results: Sequence[Sequence[bool]]) -> tuple[float, tuple[float, float]]:
    """Give the mean success over tasks, and its 95% interval, from each task's attempts.

    Attempts at one task are not independent. So Wilson's interval is taken at an effective size,
    p(1 - p) / Var(p), with the variance measured between tasks. It lies between the number of tasks and
    the number of attempts.
    """
    rates = [sum(attempts) / len(attempts) for attempts in results]
    tasks, rate = len(rates), sum(rates) / len(rates)
    size: float = tasks
    if 0 < rate < 1 and tasks > 1:
        spread = sum((each - rate) ** 2 for each in rates) / (tasks - 1) / tasks
        size = min(max(rate * (1 - rate) / spread if spread else math.inf, tasks), sum(map(len, results)))
    return rate, wilson_interval(rate, size)


def mean_interval(results: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Give Student's 95% interval of the mean over tasks, from each task's attempts.

    There is none if all tasks have the same mean: they say nothing of the spread, which need not be 0.
    """
    means = [fmean(attempts) for attempts in results]
    if all(math.isclose(mean, means[0], abs_tol=1e-12) for mean in means):
        return None
    half = _student_quantile(len(means) - 1) * stdev(means) / math.sqrt(len(means))
    return fmean(means) - half, fmean(means) + half


def crossed_interval(table: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Give a 95% interval of the mean of a table by seed and task, where both seeds and tasks are samples.

    The variances of the seeds' means and of the tasks' means are added, which counts the rest twice and so
    errs on the wide side. The degrees of freedom are Satterthwaite's, rounded down.
    """
    margins = [list(map(fmean, table)), list(map(fmean, zip(*table, strict=True)))]
    parts = [(variance(means) / len(means), len(means) - 1) for means in margins if len(means) > 1]
    total = sum(part for part, _ in parts)
    if not total:
        return None
    freedom = int(total**2 / sum(part**2 / own for part, own in parts) + 1e-9)
    half = _student_quantile(freedom) * math.sqrt(total)
    return fmean(margins[0]) - half, fmean(margins[0]) + half


def _student_quantile(freedom: int) -> float:
    """The 97.5% point: tabulated for the smallest samples, and from Fisher's expansion after them."""
    if freedom <= 4:
        return (12.706, 4.303, 3.182, 2.776)[freedom - 1]
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))
