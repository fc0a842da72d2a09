"""`report.html`: one page that needs no network and no script. All text in it is escaped."""

import functools
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from gym_agents.benchmarks.charts import HEIGHT, WIDTH, Mark, training_charts
from gym_agents.benchmarks.metrics import Summary, describe_success, seat_table
from gym_agents.core.episode import Episode
from gym_agents.core.files import write_text
from gym_agents.rollout.run_folder import read_episodes

_SAMPLES_PER_OUTCOME = 3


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
        charts=training_charts(metrics, _marks(results)) if metrics else [],
        warnings=[(row["step"], each) for row in metrics for each in row.get("warnings", ())],
        samples=samples or {"The last step": _samples(episodes)},
        describe_success=describe_success,
        width=WIDTH,
        height=HEIGHT,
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


def _marks(results: Sequence[Result]) -> dict[str, list[Mark]]:
    marks: dict[str, list[Mark]] = {"success_rate": [], "mean_reward": []}
    for result in results:
        step, summary = result.step, result.summary
        if step is not None and summary.success_rate is not None and summary.mean_reward is not None:
            marks["success_rate"].append((result.label, step, summary.success_rate, summary.interval))
            marks["mean_reward"].append(("", step, summary.mean_reward, None))
    return marks
