"""A run's results, overall, by kind of task, by difficulty and by seat."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gym_agents.benchmarks.metrics.effort import Effort
from gym_agents.benchmarks.metrics.tallies import Results, pass_all, pass_at
from gym_agents.core.episode import Ending, Episode
from gym_agents.experience.benchmarking import PRACTICE
from gym_agents.rollout.run_folder import MANIFEST, read_episodes, read_settings

_NO_SUCCESS = {"success_rate": None, "interval": None}


@dataclass(frozen=True, slots=True)
class Summary:
    """A run's results. Episodes lost to errors are counted apart, and enter no rate."""

    episodes: int
    """How many were scored."""
    errors: int
    tasks: int
    success_rate: float | None
    interval: tuple[float, float] | None
    mean_reward: float | None
    mean_turns: float | None
    invalid_rate: float | None
    endings: dict[str, int]
    by_task_type: dict[str, dict[str, Any]]
    by_seat: dict[str, dict[str, Any]]
    """Each seat's own figures, with intervals and a `by_task_type`."""
    measures: dict[str, dict[str, float]]
    """The `mean` of each of the environment's own measures, over the `count` of times that it was taken."""
    first_error: str | None
    reward_interval: tuple[float, float] | None = None
    by_difficulty: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Like `by_task_type`: `episodes`, `tasks`, `success_rate`, `interval` and `mean_reward`."""
    pass_at_k: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By k: the `rate` at which any of k attempts succeeds, its `interval`, and on how many `tasks`."""
    pass_all_k: dict[str, dict[str, Any]] = field(default_factory=dict)
    """pass^k, in the same form: all k attempts succeed."""
    pass_at_k_turns: dict[str, dict[str, float]] = field(default_factory=dict)
    """PASS@(k,T), by k and then by T: one or more of k attempts succeed within T turns."""
    truncated_rate: float | None = None
    """The share of episodes that ran out of turns or of context."""
    cut_rate: float | None = None
    """The share of a model's replies that the token limit cut."""
    helped_rate: float | None = None
    """The share of moves that a helper made."""
    mean_prompt_tokens: float | None = None
    mean_completion_tokens: float | None = None
    """Both are for an episode, and include memory and reflection calls."""
    cost: float | None = None
    """The whole run's, where prices were given."""
    mean_cost: float | None = None
    latency: dict[str, float] | None = None
    """The seconds that a reply took: `mean`, `median` and `p95`."""
    task_variance: float | None = None
    """That of the tasks' rates of success, from which intervals over several runs are made."""
    crashes: int = 0
    """Scored episodes in which an agent of the user's own raised an error or ran out of time."""
    first_crash: str | None = None


def summarise(episodes: Iterable[Episode], attempts: int | None = None) -> Summary:
    """Summarise in one pass, keeping no episode.

    Told the `attempts` at each task, it keeps only tasks that are under way, and otherwise a note of each.
    """
    whole, effort = Results(attempts), Effort()
    by_seat: dict[str, Results] = defaultdict(lambda: Results(attempts))
    endings: Counter[Ending] = Counter()
    first_error, is_judged = None, False
    for episode in episodes:
        endings[episode.ending] += 1
        if not episode.scored:
            first_error = first_error or episode.error
            continue
        is_judged = is_judged or any(seat.judged for seat in episode.leads.values())
        measures = [seat.measures for seat in episode.seats.values()]
        whole.add(episode, episode.success, episode.reward, measures, effort.add(episode))
        for name, seat in episode.seats.items():
            by_seat[name].add(episode, seat.success, seat.reward, [seat.measures])
    tally, scored = whole.close(), endings.total() - endings[Ending.ERROR]
    figures: dict[str, Any] = {"episodes": 0, "tasks": 0, "mean_reward": None, **effort.figures()}
    if scored:
        figures |= tally.figures() | {
            "truncated_rate": (endings[Ending.TRUNCATED] + endings[Ending.OVERFLOW]) / scored,
        }
    if is_judged:
        figures |= {"pass_at_k": tally.by_k(pass_at), "pass_all_k": tally.by_k(pass_all)}
        figures |= {"pass_at_k_turns": whole.within_turns(), "task_variance": tally.passes().variance}
    else:
        figures |= _NO_SUCCESS
    figures["measures"] = tally.measures()
    summary = Summary(
        **figures,
        errors=endings[Ending.ERROR],
        endings={ending.value: endings[ending] for ending in Ending if endings[ending]},
        by_task_type=whole.by_task_type(),
        by_difficulty=whole.by_difficulty(),
        by_seat={
            name: results.close().figures() | {"by_task_type": results.by_task_type()}
            for name, results in by_seat.items()
        },
        first_error=first_error,
    )
    if not is_judged:
        of_seats = [seat["by_task_type"] for seat in summary.by_seat.values()]
        for rows in (summary.by_task_type, summary.by_difficulty, summary.by_seat, *of_seats):
            for row in rows.values():
                row |= _NO_SUCCESS
    return summary


def summarise_run(run: str | os.PathLike[str]) -> Summary:
    """Summarise a run folder, in memory that does not grow with a benchmark's length."""
    settings = read_settings(Path(run) / MANIFEST)
    attempts = settings.get("attempts") if settings.get("kind") == "eval" else None
    summary = summarise(read_episodes(run), attempts)
    if not summary.episodes or not (Path(run) / PRACTICE / MANIFEST).is_file():
        return summary
    # The run holds only each trial's last episode. Earlier ones and reflections were paid for too.
    effort = Effort()
    for episode in read_episodes(Path(run) / PRACTICE):
        if episode.scored:
            effort.add(episode)
    return replace(summary, **effort.spending(summary.episodes))
