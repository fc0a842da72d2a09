"""`view`: draws the page of any folder that a command wrote, finished or not."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from gym_agents.benchmarks.folders import QUICKSTART_RUNS, Folder, require_free
from gym_agents.benchmarks.report.episodes import MOST_EPISODES, Selection
from gym_agents.benchmarks.report.page import Page, source_of
from gym_agents.benchmarks.report.results import first_and_last, result_of
from gym_agents.benchmarks.report.tables import Table
from gym_agents.benchmarks.standings import Standing, standings_rows
from gym_agents.core.errors import InputError, describe_error
from gym_agents.core.files import read_versioned
from gym_agents.rollout.run_folder import RUN_FORMAT

_UNFINISHED = "This run is not finished. The page shows what it holds so far."


@dataclass(frozen=True, slots=True)
class Viewed:
    out: str
    episodes: int
    """How many the page holds."""
    matched: int
    """How many have the outcome and the text that were asked for."""


def view(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    outcome: str | None = None,
    search: str | None = None,
    skip: int = 0,
    limit: int = MOST_EPISODES,
) -> Viewed:
    """Write the page of a benchmark, suite, tournament, training run or quickstart.

    It goes to `report.html` in the folder, or to `selection.html` if only some episodes are asked for. Its
    figures always cover every episode.
    """
    selection, folder = Selection(outcome, search, skip, limit), Folder.at(run)
    name = "report.html" if selection == Selection() else "selection.html"
    path = folder.path / name if out is None else Path(out).expanduser()
    require_free(path, folder)
    try:
        packing = _PAGES[folder.kind](folder).write(path, selection)
    except PermissionError:
        raise InputError(f"{path} cannot be written. Name another file with --out.") from None
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder.path} is damaged: {describe_error(error)}") from error
    return Viewed(str(path), packing.held, packing.matched)


def _benchmark(folder: Folder) -> Page:
    settings = folder.settings
    label = ", ".join(f"{seat}={name}" for seat, name in folder.players.items()) or settings["agent"]["name"]
    result = result_of(label, folder)
    played, total = result.summary.episodes + result.summary.errors, settings["tasks"] * settings["attempts"]
    notices = [f"{_UNFINISHED} It has {played:,} of {total:,} episodes."] if played < total else []
    return Page(f"{settings['env']}, {settings['split']} split", settings, [result], notices=notices)


def _practice(folder: Folder) -> Page:
    """Reflections and later tries are mixed, so a rate of success would mean nothing."""
    return Page("Trials and reflections", folder.settings, [], more=[source_of("Practice", folder.path)])


def _suite(folder: Folder) -> Page:
    results = [result_of(run.path.name, run) for run in folder.runs().values()]
    stored = folder.path / "summary.json"
    notices = [_UNFINISHED]
    if stored.exists():
        unavailable = read_versioned(stored, RUN_FORMAT).get("unavailable", {})
        notices = [f"{name} was not played: {reason}" for name, reason in unavailable.items()]
    return Page(f"Suite {folder.settings['suite']}", folder.settings, results, notices=notices)


def _tournament(folder: Folder) -> Page:
    labels = [agent["label"] for agent in folder.settings["agents"]]
    results = [
        result_of(" v ".join(labels[int(index)] for index in run.path.name.split("-")), run)
        for run in folder.runs().values()
    ]
    page = Page(f"Tournament: {folder.settings['env']}", folder.settings, results)
    if not (stored := folder.path / "standings.json").exists():
        return replace(page, notices=[_UNFINISHED])
    header, *rows = standings_rows([Standing(**each) for each in read_versioned(stored, RUN_FORMAT)["table"]])
    return replace(page, tables=[Table("Standings", header, rows)])


def _training(folder: Folder) -> Page:
    """Of the held-out benchmarks, the first and the latest are shown. The curves mark all."""
    results = first_and_last(folder.path)
    return _with_training(Page(f"Training {folder.settings['model']}", folder.settings, results), folder)


def _quickstart(folder: Folder) -> Page:
    recipe, runs = folder.settings["recipe"], folder.runs()
    imitation, grpo = (recipe["stages"][name]["steps"] for name in ("imitation", "grpo"))
    results = [
        result_of(label, runs[f"eval-{name}"], step)
        for (name, label), step in zip(QUICKSTART_RUNS.items(), (0, imitation, imitation + grpo), strict=True)
        if f"eval-{name}" in runs
    ]
    page = Page(f"Quickstart: {recipe['model']}", folder.settings, results)
    page = _with_training(page, runs["train"]) if "train" in runs else page
    return replace(page, notices=[] if folder.is_finished else [_UNFINISHED])


def _with_training(page: Page, run: Folder) -> Page:
    notices = [] if run.is_finished else [_UNFINISHED]
    episodes = source_of("Training", run.path, latest=True)
    return replace(page, metrics=run.metrics(), more=[episodes], notices=notices)


_PAGES = {
    "eval": _benchmark,
    "practice": _practice,
    "suite": _suite,
    "tournament": _tournament,
    "train": _training,
    "quickstart": _quickstart,
}
