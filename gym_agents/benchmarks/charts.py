"""Lays out a training run's figures as line charts, for a report to draw."""

from collections.abc import Mapping, Sequence
from typing import Any

WIDTH, HEIGHT = 720, 220

Point = tuple[int, float]
Mark = tuple[str, int, float, Sequence[float] | None]
"""A label, a step, a value and its interval."""

_PLOTS = (
    ("Success of sampled training episodes", "success_rate"),
    ("Mean reward", "mean_reward"),
    ("Entropy a token", "entropy"),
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
    last_step, charts = metrics[-1]["step"], []
    held_out = [(row["step"], each) for row in metrics for each in row.get("held_out", {}).values()]
    for title, name in _PLOTS:
        points = [
            (row["step"], row[name])
            for row in metrics
            if row["method"] != "imitation" and row.get(name) is not None
        ]
        own: list[Mark] = [
            ("", step, each[name], each["interval"] if name == "success_rate" else None)
            for step, each in held_out
            if each.get(name) is not None
        ]
        own += [mark for mark in marks.get(name, ()) if mark[0] or mark not in own]
        if points or own:
            charts.append(_chart(title, points, own, last_step, is_rate=name.endswith("_rate")))
    losses = [(row["step"], row["loss"]) for row in metrics if row["method"] == "imitation" and row["loss"]]
    return [
        *charts,
        *([_chart("Imitation loss a token", losses, [], last_step, is_rate=False)] if losses else []),
    ]


def _chart(
    title: str, points: list[Point], marks: list[Mark], last_step: int, *, is_rate: bool
) -> dict[str, Any]:
    values = [0.0, *(value for _, value in points), *(mark[2] for mark in marks)]
    bottom = min(values)
    span = 1.0 if is_rate else (max(values) - bottom) or 1.0

    def place(step: float, value: float) -> tuple[float, float]:
        return round(step / last_step * WIDTH, 1), round((1 - (value - bottom) / span) * HEIGHT, 1)

    levels = [bottom + span * part / 4 for part in range(5)]
    return {
        "title": title,
        "points": [place(*point) for point in points],
        "marks": [
            (label, *place(step, value), *(place(0, end)[1] for end in interval or (value, value)))
            for label, step, value, interval in marks
        ],
        "levels": [(place(0, level)[1], format(level, ".0%" if is_rate else ".3g")) for level in levels],
        "steps": [
            (place(step, 0)[0], step) for step in range(0, last_step + 1, max(1, round(last_step / 8)))
        ],
    }
