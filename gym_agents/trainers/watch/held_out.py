"""Benchmarks on held-out tasks during training. Each is an ordinary run folder."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gym_agents.agents.naming import NamedAgent
from gym_agents.agents.protocol import Agent
from gym_agents.benchmarks.evaluation import Benchmark
from gym_agents.benchmarks.folders import EVALUATIONS, Folder
from gym_agents.benchmarks.lineup import Lineup
from gym_agents.benchmarks.report.results import benchmarked_step, learners_summary
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.schedule import Schedule, Step, Venue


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
        if benchmarked_step(path) > step:
            shutil.rmtree(path)


def _figures(run: Path) -> dict[str, Any]:
    summary = learners_summary(Folder.at(run))
    names = ("episodes", "errors", "success_rate", "interval", "mean_reward")
    return {name: getattr(summary, name) for name in names}


def _named(player: str, agent: Agent) -> NamedAgent:
    return NamedAgent({"name": player}, lambda: agent)
