"""Lays out a training run's figures as line charts, for a report to draw."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

WIDTH, HEIGHT = 720, 260
_MOST_POINTS = 360

Point = tuple[float, float]
Mark = tuple[str, int, float, Sequence[float] | None]
"""A label, a step, a value and its interval."""

_PLOTS = (
    ("Success of sampled training episodes", "success_rate"),
    ("Mean reward", "mean_reward"),
    ("Entropy a token", "entropy"),
    ("Turns an episode", "mean_turns"),
    ("Invalid actions", "invalid_rate"),
    ("Divergence from the stage's first policy", "kl"),
    ("Gradient norm", "grad_norm"),
    ("The critic's loss", "value_loss"),
    ("Mutual information", "mutual_information"),
)


def training_charts(
    metrics: Sequence[Mapping[str, Any]], marks: Mapping[str, Sequence[Mark]]
) -> list[dict[str, Any]]:
    """Chart each figure that the run has. `marks` are benchmarks by figure, besides those in the metrics."""
    last_step, charts = max(metrics[-1]["step"], *(mark[1] for mark in marks.get("success_rate", ())), 1), []
    held_out = [(row["step"], each) for row in metrics for each in row.get("held_out", {}).values()]
    for title, name in _PLOTS:
        points = [
            (row["step"], row[name])
            for row in metrics
            if row["method"] != "imitation" and _is_finite(row.get(name))
        ]
        own: list[Mark] = [
            ("", step, each[name], each["interval"] if name == "success_rate" else None)
            for step, each in held_out
            if each.get(name) is not None
        ]
        own += [mark for mark in marks.get(name, ()) if mark[0] or mark not in own]
        if points or own:
            charts.append(_chart(title, points, own, last_step, is_rate=name.endswith("_rate")))
    losses = [
        (row["step"], row["loss"])
        for row in metrics
        if row["method"] == "imitation" and _is_finite(row.get("loss"))
    ]
    if losses:
        charts.append(_chart("Imitation loss a token", losses, [], last_step, is_rate=False))
    return charts


def _chart(
    title: str, points: list[Point], marks: list[Mark], last_step: int, *, is_rate: bool
) -> dict[str, Any]:
    points = _thinned(points)
    values = [0.0, *(value for _, value in points), *(mark[2] for mark in marks)]
    tick = 0.25 if is_rate else _round_step((max(values) - min(values) or 1.0) / 4)
    lowest = math.floor(min(values) / tick)
    ticks = 4 if is_rate else max(math.ceil(max(values) / tick - 1e-9) - lowest, 1)
    bottom, span = lowest * tick, ticks * tick

    def place(step: float, value: float) -> tuple[float, float]:
        return round(step / last_step * WIDTH, 1), round((1 - (value - bottom) / span) * HEIGHT, 1)

    levels = [(lowest + part) * tick for part in range(ticks + 1)]
    return {
        "title": title,
        "points": [place(*point) for point in points],
        "marks": [
            (label, *place(step, value), *(place(0, end)[1] for end in interval or (value, value)))
            for label, step, value, interval in marks
        ],
        "levels": [(place(0, level)[1], format(level, ".0%" if is_rate else ".3g")) for level in levels],
        "steps": [
            (place(step, 0)[0], step)
            for step in range(0, last_step + 1, math.ceil(_round_step(last_step / 8)))
        ],
    }


def _is_finite(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _round_step(least: float) -> float:
    """Give the smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _thinned(points: list[Point]) -> list[Point]:
    """Average neighbouring steps, so that a long run's chart is no larger than a short one's."""
    size = max(math.ceil(len(points) / _MOST_POINTS), 1)
    runs = (points[start : start + size] for start in range(0, len(points), size))
    return [(fmean(step for step, _ in run), fmean(value for _, value in run)) for run in runs]
