"""`report.html`: one page that needs no network, with results, learning curves and episodes."""

import base64
import functools
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from gym_agents.benchmarks.folders import stored_lines
from gym_agents.benchmarks.report.charts import HEIGHT, WIDTH, Mark, training_charts
from gym_agents.benchmarks.report.episodes import MOST_BYTES, MOST_EPISODES, Packing, Selection, Source
from gym_agents.benchmarks.report.results import Result
from gym_agents.benchmarks.report.tables import Table, breakdowns, figures, overview
from gym_agents.benchmarks.suites.summary import SuiteSummary
from gym_agents.core.episode import Episode
from gym_agents.core.files import atomic_file, json_line
from gym_agents.rollout.run_folder import EPISODES

MOST_WHILE_TRAINING = 2_000
"""A trainer draws its page again and again, so that page holds fewer episodes."""


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    settings: Mapping[str, Any]
    results: Sequence[Result]
    metrics: Sequence[Mapping[str, Any]] = ()
    more: Sequence[Source] = ()
    """Episodes besides those of the results."""
    tables: Sequence[Table] = ()
    notices: Sequence[str] = ()

    def write(self, path: Path, selection: Selection) -> Packing:
        """Stream the page to a file, and say how many episodes it holds."""
        packing = Packing(
            [*(source_of(each.label, each.run) for each in self.results), *self.more], selection
        )
        summaries = [(result.label, result.summary) for result in self.results]
        is_suite = self.settings.get("kind") == "suite"
        is_single = len(summaries) == 1 and not self.metrics and not is_suite
        is_whole = is_suite and len(summaries) == len(self.settings["entries"])
        whole = SuiteSummary.of("", dict(summaries), {}, {}, []) if is_whole and summaries else None
        pieces = _template().generate(
            page=self,
            settings=json.dumps(self.settings, indent=2, ensure_ascii=False, default=str),
            headline=(summaries[0][1], figures(summaries[0][1])) if is_single else None,
            tables=[*self.tables, *([overview(summaries, whole)] if summaries and not is_single else [])],
            breakdowns=[(label, own) for label, each in summaries if (own := list(breakdowns(each)))],
            charts=training_charts(self.metrics, _marks(self.results)) if self.metrics else [],
            warnings=[(row["step"], each) for row in self.metrics for each in row.get("warnings", ())],
            packing=packing,
        )
        with atomic_file(path) as file:
            file.writelines(piece.encode("utf-8", "backslashreplace") for piece in pieces)
        return packing


def write_report(
    path: Path,
    title: str,
    settings: Mapping[str, Any],
    results: Sequence[Result],
    metrics: Sequence[Mapping[str, Any]] = (),
    episodes: Iterable[Episode] = (),
) -> None:
    """Show results with their episodes, and a training run's `metrics` and further `episodes`."""
    last = Source("The last step", lambda: (json_line(each.to_json()) for each in episodes))
    page = Page(title, settings, results, metrics, [last] if episodes else [])
    page.write(path, Selection(limit=MOST_WHILE_TRAINING if metrics else MOST_EPISODES))


def source_of(label: str, run: Path, *, latest: bool = False) -> Source:
    return Source(label, lambda: (line for _, line in stored_lines(run / EPISODES)), latest)


@functools.cache
def _template() -> jinja2.Template:
    package = resources.files("gym_agents.benchmarks.report")
    markup, style, script = ((package / f"page.{end}").read_text("utf-8") for end in ("html", "css", "js"))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    constants = {
        "style": style,
        "script": script,
        # The page's policy lets this one script run, and no other.
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "width": WIDTH,
        "height": HEIGHT,
        "most_megabytes": MOST_BYTES // 10**6,
    }
    return environment.from_string(markup, constants)


def _marks(results: Sequence[Result]) -> dict[str, list[Mark]]:
    marks: dict[str, list[Mark]] = {"success_rate": [], "mean_reward": []}
    for result in results:
        step, summary = result.step, result.summary
        if step is not None and summary.success_rate is not None and summary.mean_reward is not None:
            marks["success_rate"].append((result.label, step, summary.success_rate, summary.interval))
            marks["mean_reward"].append(("", step, summary.mean_reward, None))
    return marks
