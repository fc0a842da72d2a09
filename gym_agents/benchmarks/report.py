"""`report.html`: one page that needs no network and no script. All text in it is escaped."""

import functools
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from gym_agents.benchmarks.metrics import Summary, describe_success, seat_table
from gym_agents.core.episode import Episode
from gym_agents.core.files import write_text
from gym_agents.rollout.run_folder import read_episodes

_SAMPLES_PER_OUTCOME = 3
_WIDTH, _HEIGHT = 720, 220


@dataclass(frozen=True, slots=True)
class Result:
    """A run to show. With a `step`, it is also marked on the learning curve."""

    label: str
    summary: Summary
    run: Path
    step: int | None = None


def write_report(
    path: Path,
    title: str,
    settings: Mapping[str, Any],
    results: Sequence[Result],
    metrics: Sequence[Mapping[str, Any]] = (),
    episodes: Iterable[Episode] = (),
) -> None:
    """Show results with samples of their episodes, and a training run's `metrics` and further `episodes`."""
    samples = {result.label: _samples(read_episodes(result.run)) for result in results}
    page = _template().render(
        title=title,
        settings=json.dumps(settings, indent=2, ensure_ascii=False, default=str),
        results=results,
        task_types=sorted({name for result in results for name in result.summary.by_task_type}),
        seat_tables={result.label: rows for result in results if (rows := seat_table(result.summary))},
        charts=_charts(metrics, results) if metrics else [],
        samples=samples or {"The last step": _samples(episodes)},
        describe_success=describe_success,
        width=_WIDTH,
        height=_HEIGHT,
    )
    write_text(path, page)


@functools.cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("gym_agents.benchmarks", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.get_template("report.html")


def _samples(episodes: Iterable[Episode]) -> list[tuple[str, Episode]]:
    """Take the first few episodes of each outcome."""
    kept: dict[str, list[Episode]] = {"solved": [], "failed": [], "error": []}
    for episode in episodes:
        alike = kept["solved" if episode.success else "failed" if episode.scored else "error"]
        if len(alike) < _SAMPLES_PER_OUTCOME:
            alike.append(episode)
    return [(outcome, episode) for outcome, alike in kept.items() for episode in alike]


def _charts(metrics: Sequence[Mapping[str, Any]], results: Sequence[Result]) -> list[dict[str, Any]]:
    last_step = metrics[-1]["step"]

    def chart(
        title: str, points: list[tuple[int, float]], top: float, form: str, marked: Sequence[Result]
    ) -> dict[str, Any]:
        def place(step: float, value: float) -> tuple[float, float]:
            return round(step / last_step * _WIDTH, 1), round((1 - value / top) * _HEIGHT, 1)

        marks = [
            (
                result.label,
                *place(result.step, result.summary.success_rate),
                *(place(0, end)[1] for end in result.summary.interval),
            )
            for result in marked
            if result.step is not None and result.summary.success_rate is not None and result.summary.interval
        ]
        every = max(1, round(last_step / 8))
        return {
            "title": title,
            "points": [place(*point) for point in points],
            "marks": marks,
            "levels": [(place(0, top * part / 4)[1], format(top * part / 4, form)) for part in range(5)],
            "steps": [(place(step, 0)[0], step) for step in range(0, last_step + 1, every)],
        }

    sampled = [
        (row["step"], row["success_rate"])
        for row in metrics
        if row["method"] != "imitation" and row["success_rate"] is not None
    ]
    losses = [(row["step"], row["loss"]) for row in metrics if row["method"] == "imitation" and row["loss"]]
    charts = []
    if sampled or results:
        charts.append(chart("Success of sampled training episodes", sampled, 1.0, ".0%", results))
    if losses:
        charts.append(chart("Imitation loss a token", losses, max(loss for _, loss in losses), ".2f", ()))
    return charts
