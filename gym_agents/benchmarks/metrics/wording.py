"""A run's figures in words, for the terminal and the report."""

from collections.abc import Mapping, Sequence
from typing import Any

from gym_agents.benchmarks.metrics.summary import Summary

_MOST_KINDS_SHOWN = 12


def headline(summary: Summary) -> list[tuple[str, str]]:
    """Word the figures that matter most, as labels and texts. What is zero or unknown is left out."""
    rows = [("Success (95% interval)", describe_success(summary))]
    if summary.pass_at_k:
        k = list(summary.pass_at_k)[-1]
        for label, figures in (("pass@", summary.pass_at_k[k]), ("pass^", summary.pass_all_k[k])):
            rows.append((label + k, describe_rate(figures["rate"], figures["interval"])))
    if summary.mean_reward is not None:
        rows.append(("Mean reward", describe_mean(summary.mean_reward, summary.reward_interval)))
    lost = f", and {summary.errors} lost to errors" if summary.errors else ""
    rows.append(("Episodes", f"{summary.episodes} on {summary.tasks} tasks{lost}"))
    if summary.mean_turns is not None:
        shares = {
            "of moves invalid": summary.invalid_rate,
            "of moves helped": summary.helped_rate,
            "of episodes truncated": summary.truncated_rate,
        }
        rows.append(("Turns", "; ".join([f"{summary.mean_turns:.1f} an episode", *_shares(shares)])))
    if summary.mean_prompt_tokens is not None and summary.mean_completion_tokens is not None:
        used = (
            f"{summary.mean_prompt_tokens:,.0f} in and {summary.mean_completion_tokens:,.0f} out an episode"
        )
        rows.append(("Tokens", "; ".join([used, *_shares({"of replies cut": summary.cut_rate})])))
    if summary.cost is not None:
        rows.append(("Cost", f"{summary.cost:,.4f} in all; {summary.mean_cost:.3g} an episode"))
    if latency := summary.latency:
        rows.append(("Latency", f"median {latency['median']:.2f} s a reply; 95% in {latency['p95']:.2f} s"))
    return rows


def _shares(shares: Mapping[str, float | None]) -> list[str]:
    return [f"{share:.1%} {what}" for what, share in shares.items() if share]


def describe_rate(rate: float | None, interval: Sequence[float] | None) -> str:
    """Word a rate and its interval, as in `62.5% (55.6% to 68.9%)`."""
    if rate is None or interval is None:
        return "no scored episodes"
    return f"{rate:.1%} ({interval[0]:.1%} to {interval[1]:.1%})"


def describe_success(summary: Summary) -> str:
    if summary.episodes and summary.success_rate is None:
        return "not reported by the environment"
    return describe_rate(summary.success_rate, summary.interval)


def describe_mean(mean: float, interval: Sequence[float] | None, digits: int = 3) -> str:
    """Word a mean and its interval, as in `0.412 (0.380 to 0.444)`."""
    ends = f" ({interval[0]:.{digits}f} to {interval[1]:.{digits}f})" if interval else ""
    return f"{mean:.{digits}f}{ends}"


def seat_table(summary: Summary) -> list[list[str]]:
    """Lay out each seat's figures under a header, and by kind of task where there are measures."""
    names = list(summary.measures)
    if len(summary.by_seat) < 2 and not names:
        return []

    def row(label: str, figures: Mapping[str, Any]) -> list[str]:
        measures = figures.get("measures", {})
        return [
            label,
            str(figures["episodes"]),
            "" if figures["success_rate"] is None else f"{figures['success_rate']:.1%}",
            describe_mean(figures["mean_reward"], figures.get("reward_interval")),
            *(f"{measures[name]['mean']:.3f}" if name in measures else "" for name in names),
        ]

    rows = [["Seat", "Episodes", "Success", "Mean reward", *names]]
    for seat, figures in summary.by_seat.items():
        rows.append(row(seat, figures))
        if "measures" in figures and 1 < len(figures["by_task_type"]) <= _MOST_KINDS_SHOWN:
            rows += [row(f"  {kind}", each) for kind, each in figures["by_task_type"].items()]
    return rows
