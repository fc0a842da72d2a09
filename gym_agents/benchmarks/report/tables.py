"""Lays out summaries as the tables of a report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gym_agents.benchmarks.metrics import Summary, seat_table
from gym_agents.benchmarks.suites.summary import SuiteSummary


@dataclass(frozen=True, slots=True)
class Rate:
    """A cell that is also drawn, as a bar with its interval."""

    value: float
    interval: Sequence[float] | None = None


Cell = str | Rate


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def _shown(name: str, form: str) -> Callable[[Summary], str | None]:
    return lambda summary: None if (value := getattr(summary, name)) is None else format(value, form)


def _latency(name: str) -> Callable[[Summary], str | None]:
    return lambda summary: f"{summary.latency[name]:.3g} s" if summary.latency else None


_FIGURES: dict[str, Callable[[Summary], str | None]] = {
    "Mean reward": _shown("mean_reward", ".3f"),
    "Episodes": _shown("episodes", ","),
    "Tasks": _shown("tasks", ","),
    "Errors": _shown("errors", ","),
    "Crashes": lambda summary: f"{summary.crashes:,}" if summary.crashes else None,
    "Mean turns": _shown("mean_turns", ".1f"),
    "Invalid moves": _shown("invalid_rate", ".1%"),
    "Truncated": _shown("truncated_rate", ".1%"),
    "Replies cut": _shown("cut_rate", ".1%"),
    "Helped moves": lambda summary: f"{summary.helped_rate:.1%}" if summary.helped_rate else None,
    "Mean tokens in": _shown("mean_prompt_tokens", ",.0f"),
    "Mean tokens out": _shown("mean_completion_tokens", ",.0f"),
    "Cost": _shown("cost", ",.4f"),
    "Mean cost": _shown("mean_cost", ".3g"),
    "Median latency": _latency("median"),
    "p95 latency": _latency("p95"),
}


def figures(summary: Summary) -> dict[str, str]:
    """Word the figures that a run has, but for its success."""
    return {label: text for label, word in _FIGURES.items() if (text := word(summary)) is not None}


def overview(summaries: Sequence[tuple[str, Summary]], suite: SuiteSummary | None) -> Table:
    """Put several runs side by side, and under them the result of the suite that they make up."""
    worded = [figures(summary) for _, summary in summaries]
    names = [name for name in _FIGURES if any(name in each for each in worded)]
    rows = [
        [label, _rate(summary.success_rate, summary.interval), *(own.get(name, "") for name in names)]
        for (label, summary), own in zip(summaries, worded, strict=True)
    ]
    if suite and suite.success_rate is not None:
        rows.append(["Overall", Rate(suite.success_rate, suite.interval), *[""] * len(names)])
    return Table("Results", ["Run", "Success (95% interval)", *names], rows)


def breakdowns(summary: Summary) -> Iterator[Table]:
    """Give the tables that say more than the overall figures do."""
    for title, parts in (("Kind of task", summary.by_task_type), ("Difficulty", summary.by_difficulty)):
        if len(parts) > 1:
            header = [title, "Success (95% interval)", "Mean reward", "Episodes"]
            yield Table(f"By {title.lower()}", header, [_part(*each) for each in parts.items()])
    if summary.pass_at_k:
        rows: list[list[Cell]] = [
            [k, *(_rate(each["rate"], each["interval"]) for each in (any_of, summary.pass_all_k[k]))]
            for k, any_of in summary.pass_at_k.items()
        ]
        yield Table("Several attempts", ["k", "pass@k: one succeeds", "pass^k: all succeed"], rows)
    by_k = summary.pass_at_k_turns
    limits = list(next(iter(by_k.values()), ()))
    if len(limits) > 1:
        rows = [[limit, *(_rate(rates.get(limit)) for rates in by_k.values())] for limit in limits]
        yield Table("PASS@(k,T): solved within T turns", ["T", *(f"k = {k}" for k in by_k)], rows)
    if seats := seat_table(summary):
        yield Table("Seats and measures", seats[0], seats[1:])
    if len(summary.endings) > 1:
        total = sum(summary.endings.values())
        rows = [[name, Rate(count / total), f"{count:,}"] for name, count in sorted(summary.endings.items())]
        yield Table("Endings", ["Ending", "Share", "Episodes"], rows)


def _rate(value: float | None, interval: Sequence[float] | None = None) -> Cell:
    return "" if value is None else Rate(value, interval)


def _part(name: str, part: Mapping[str, Any]) -> list[Cell]:
    rate = _rate(part["success_rate"], part.get("interval"))
    return [name, rate, f"{part['mean_reward']:.3f}", f"{part['episodes']:,}"]
