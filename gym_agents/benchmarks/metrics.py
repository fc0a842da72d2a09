"""Success rates with honest intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from gym_agents.core.episode import Episode, Seat

_Z = NormalDist().inv_cdf(0.975)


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
    by_task_type: dict[str, dict[str, float]]
    by_seat: dict[str, dict[str, float]]
    measures: dict[str, dict[str, float]]
    """The `mean` of each of the environment's own measures, over the `count` of times that it was taken."""
    first_error: str | None


@dataclass(slots=True)
class _Tally:
    episodes: int = 0
    successes: int = 0
    reward: float = 0.0

    def add(self, result: Episode | Seat) -> None:
        self.episodes += 1
        self.successes += result.success
        self.reward += result.reward

    def means(self) -> dict[str, float]:
        count = self.episodes
        return {"episodes": count, "success_rate": self.successes / count, "mean_reward": self.reward / count}


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    """Give the 95% score interval of Wilson (1927), which stays sensible at 0% and 100%."""
    shrink = 1 + _Z**2 / size
    centre = (rate + _Z**2 / (2 * size)) / shrink
    half = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2)) / shrink
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def success_interval(results: Sequence[Sequence[bool]]) -> tuple[float, tuple[float, float]]:
    """Give the mean success over tasks, and its 95% interval, from each task's attempts.

    Attempts at one task are not independent. So Wilson's interval is taken at an effective size,
    p(1 - p) / Var(p), with the variance measured between tasks. It lies between the number of tasks and
    the number of attempts.
    """
    rates = [sum(attempts) / len(attempts) for attempts in results]
    tasks, rate = len(rates), sum(rates) / len(rates)
    size: float = tasks
    if 0 < rate < 1 and tasks > 1:
        variance = sum((each - rate) ** 2 for each in rates) / (tasks - 1) / tasks
        size = min(max(rate * (1 - rate) / variance if variance else math.inf, tasks), sum(map(len, results)))
    return rate, wilson_interval(rate, size)


def summarise(episodes: Iterable[Episode]) -> Summary:
    """Summarise in one pass, keeping no episode."""
    by_task: dict[str, list[bool]] = defaultdict(list)
    by_type: dict[str, _Tally] = defaultdict(_Tally)
    by_seat: dict[str, _Tally] = defaultdict(_Tally)
    overall, turns, invalid = _Tally(), 0, 0
    endings: Counter[str] = Counter()
    measured: Counter[str] = Counter()
    sums: dict[str, float] = defaultdict(float)
    first_error = None
    for episode in episodes:
        endings[episode.ending.value] += 1
        if not episode.scored:
            first_error = first_error or episode.error
            continue
        leads = episode.leads
        actions = [turn for turn in episode.turns if turn.action is not None and turn.seat in leads]
        by_task[episode.group].append(episode.success)
        overall.add(episode)
        by_type[episode.task_type].add(episode)
        for name, seat in episode.seats.items():
            by_seat[name].add(seat)
            measured.update(seat.measures.keys())
            for measure, value in seat.measures.items():
                sums[measure] += value
        turns += len(actions)
        invalid += sum(not turn.valid for turn in actions)
    count = overall.episodes
    rate, interval = success_interval([by_task[task] for task in sorted(by_task)]) if count else (None, None)
    return Summary(
        episodes=count,
        errors=endings["error"],
        tasks=len(by_task),
        success_rate=rate,
        interval=interval,
        mean_reward=overall.reward / count if count else None,
        mean_turns=turns / count if count else None,
        invalid_rate=invalid / turns if turns else None,
        endings=dict(endings),
        by_task_type={name: tally.means() for name, tally in sorted(by_type.items())},
        by_seat={name: tally.means() for name, tally in by_seat.items()},
        measures={name: {"mean": sums[name] / times, "count": times} for name, times in measured.items()},
        first_error=first_error,
    )


def describe_success(summary: Summary) -> str:
    """Word a rate and its interval, as in `62.5% (55.6% to 68.9%)`."""
    if summary.success_rate is None or summary.interval is None:
        return "no scored episodes"
    return f"{summary.success_rate:.1%} ({summary.interval[0]:.1%} to {summary.interval[1]:.1%})"
