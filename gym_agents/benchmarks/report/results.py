"""The results that a page shows, read from run folders."""

from dataclasses import dataclass, replace
from pathlib import Path

from gym_agents.benchmarks.folders import EVALUATIONS, Folder
from gym_agents.benchmarks.metrics import Summary, summarise, summarise_run
from gym_agents.core.episode import Episode
from gym_agents.rollout.players import learns
from gym_agents.rollout.run_folder import read_episodes


@dataclass(frozen=True, slots=True)
class Result:
    """A run to show. With a `step`, it is also marked on the learning curve."""

    label: str
    summary: Summary
    run: Path
    step: int | None = None


def result_of(label: str, run: Folder, step: int | None = None) -> Result:
    return Result(label, learners_summary(run), run.path, step)


def learners_summary(run: Folder) -> Summary:
    """Summarise a benchmark. If it was made during training, the results are the learning seats'."""
    learners = {seat for seat, player in run.players.items() if learns(player)}
    if not learners:
        return summarise_run(run.path)

    def seated(episode: Episode) -> Episode:
        seats = {name: replace(seat, supporting=name not in learners) for name, seat in episode.seats.items()}
        return replace(episode, seats=seats)

    return summarise(map(seated, read_episodes(run.path)))


def first_and_last(training: Path) -> list[Result]:
    """Give the earliest and the latest of a training run's finished held-out benchmarks."""
    summaries = sorted((training / EVALUATIONS).glob("step-*/summary.json"))
    steps = {path.parent: benchmarked_step(path.parent) for path in summaries}
    ends = min(steps.values(), default=0), max(steps.values(), default=0)
    shown = [(Folder.at(path), step) for path, step in steps.items() if step in ends]
    return [result_of(f"{run.settings['env']}, step {step}", run, step) for run, step in shown]


def benchmarked_step(run: Path) -> int:
    """A held-out benchmark's folder is `step-N`, or in a mix `step-N-ENVIRONMENT`."""
    return int(run.name.split("-")[1])
