"""Draws the curves that `learning.py` records, a panel for each method."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

_WIDTH, _HEIGHT, _MARGIN, _COLUMNS = 190, 120, 44, 4
_COLOURS = {"method": "#2f6fd0", "control": "#999999"}


def plot(results: Mapping[str, Mapping[str, Any]]) -> str:
    """A line is the mean over seeds, and its band spans the lowest and the highest seed."""
    columns = min(len(results), _COLUMNS)
    width = columns * (_WIDTH + _MARGIN) + 16
    height = math.ceil(len(results) / columns) * (_HEIGHT + _MARGIN + 8) + 24
    panels = [
        f'<g transform="translate({_MARGIN + number % columns * (_WIDTH + _MARGIN)} '
        f'{28 + number // columns * (_HEIGHT + _MARGIN + 8)})">{_panel(label, both)}</g>'
        for number, (label, both) in enumerate(results.items())
    ]
    legend = "By episodes played. Blue: the method. Grey: shuffled rewards. Bands span the seeds."
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        f'font-size="11"><rect width="100%" height="100%" fill="white"/>\n' + "\n".join(panels) + "\n"
        f'<text x="{_MARGIN}" y="{height - 10}" fill="#555">{legend}</text></svg>\n'
    )


def _panel(label: str, both: Mapping[str, Any]) -> str:
    curves = {kind: np.array(each["curves"]) for kind, each in both.items()}
    low = math.floor(min(0, *(each.min() for each in curves.values())) * 2) / 2
    high = math.ceil(max(0.5, *(each.max() for each in curves.values())) * 2) / 2

    def height(value: float) -> float:
        return round(_HEIGHT * (high - value) / (high - low), 1)

    def points(values: Iterable[float]) -> list[str]:
        listed = list(values)
        return [f"{_WIDTH * i / max(len(listed) - 1, 1):.1f},{height(each)}" for i, each in enumerate(listed)]

    parts = [f'<text y="-9" font-weight="bold">{label}</text>']
    for level in np.arange(low, high + 0.25, 0.5):
        parts.append(f'<path d="M0 {height(level)}h{_WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-6" y="{height(level) + 4}" text-anchor="end">{level:g}</text>')
    for kind, each in reversed(curves.items()):
        band, colour = " ".join([*points(each.min(0)), *points(each.max(0))[::-1]]), _COLOURS[kind]
        parts.append(f'<polygon points="{band}" fill="{colour}" opacity="0.25"/>')
        line = " ".join(points(each.mean(0)))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="1.5"/>')
    episodes = max(both["method"]["episodes"])
    parts.append(f'<text y="{_HEIGHT + 14}">0</text>')
    parts.append(f'<text x="{_WIDTH}" y="{_HEIGHT + 14}" text-anchor="end">{episodes:,}</text>')
    return "".join(parts)
