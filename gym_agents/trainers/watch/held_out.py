"""Benchmarks on held-out tasks during training. Each is an ordinary run folder."""

import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from gym_agents.agents.naming import NamedAgent
from gym_agents.agents.protocol import Agent
from gym_agents.benchmarks.evaluation import Benchmark
from gym_agents.benchmarks.lineup import Lineup
from gym_agents.benchmarks.metrics import Summary, summarise
from gym_agents.benchmarks.report import Result
from gym_agents.core.episode import Episode
from gym_agents.rollout.run_folder import read_episodes
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.schedule import Schedule, Step, Venue
from gym_agents.trainers.seating import learners_only

EVALUATIONS = "evaluations"


def is_due(recipe: Recipe, step: Step) -> bool:
    return recipe.evaluation is not None and (step.ends_stage or step.number % recipe.evaluation.every == 0)


def benchmark_of(recipe: Recipe, venue: Venue) -> Benchmark:
    asked = recipe.evaluation
    assert asked is not None
    options = venue.source.options | {"split": asked.split}
    return Benchmark.of(venue.source.env, options, asked.tasks, asked.attempts, 0, recipe.concurrency)


def evaluate_held_out(
    schedule: Schedule, stage_name: str, step: int, agent_of: Callable[[str, float], Agent], folder: Path
) -> dict[str, dict[str, Any]]:
    """Benchmark the stage's players on each of its environments, and give the figures by environment."""
    recipe, venues, figures = schedule.recipe, schedule.venues[stage_name], {}
    assert recipe.evaluation is not None
    for number, venue in enumerate(venues):
        agents = {
            seat: agent_of(player, recipe.evaluation.temperature) for seat, player in venue.players.items()
        }
        lineup = Lineup({seat: _named(venue.players[seat], agent) for seat, agent in agents.items()})
        name = f"step-{step:06}" + (f"-{number}" if len(venues) > 1 else "")
        run = folder / EVALUATIONS / name
        benchmark_of(recipe, venue).run(lineup, run, False)
        is_repeated = sum(each.source.env == venue.source.env for each in venues) > 1
        figures[f"{venue.source.env} {number}" if is_repeated else venue.source.env] = _figures(run)
    return figures


def forget_after(folder: Path, step: int) -> None:
    """Delete the benchmarks of weights that no checkpoint holds."""
    for path in (folder / EVALUATIONS).glob("step-*"):
        if _step_of(path) > step:
            shutil.rmtree(path)


def first_and_last(folder: Path) -> list[Result]:
    """Give the earliest and the latest finished benchmarks, for a report."""
    runs = sorted(path.parent for path in (folder / EVALUATIONS).glob("step-*/summary.json"))
    ends = {_step_of(runs[0]), _step_of(runs[-1])} if runs else set()
    return [
        Result(f"{_settings_of(run)['env']}, step {_step_of(run)}", _summary_of(run), run, _step_of(run))
        for run in runs
        if _step_of(run) in ends
    ]


def _figures(run: Path) -> dict[str, Any]:
    summary, names = _summary_of(run), ("episodes", "errors", "success_rate", "interval", "mean_reward")
    return {name: getattr(summary, name) for name in names}


def _summary_of(run: Path) -> Summary:
    """Where only some seats learn, the results are theirs."""
    players = {seat: each["name"] for seat, each in _settings_of(run).get("seats", {}).items()}

    def seated(episode: Episode) -> Episode:
        seats = {name: replace(seat, player=players.get(name, "")) for name, seat in episode.seats.items()}
        return learners_only(replace(episode, seats=seats))

    return summarise(map(seated, read_episodes(run)))


def _named(player: str, agent: Agent) -> NamedAgent:
    return NamedAgent({"name": player}, lambda: agent)


def _step_of(run: Path) -> int:
    return int(run.name.split("-")[1])


def _settings_of(run: Path) -> Any:
    return json.loads((run / "run.json").read_text("utf-8"))["settings"]
