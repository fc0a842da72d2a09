"""`gym-agents compare`."""

from typing import TYPE_CHECKING

import click

from gym_agents.cli.shared import json_flag, print_json, print_table, printable

if TYPE_CHECKING:
    from gym_agents.benchmarks.comparison import Comparison, Difference, Flip

_FLIPS_SHOWN = 6


@click.command("compare")
@click.argument("runs", metavar="RUN RUN...", nargs=-1, required=True)
@click.option(
    "--shared-tasks", is_flag=True, help="If the task sets differ, compare the tasks that they share."
)
@json_flag
def command(runs: tuple[str, ...], shared_tasks: bool, as_json: bool) -> int:
    """Compare runs with the first, task by task. They may be runs of a suite."""
    from gym_agents.benchmarks.comparison import compare

    comparisons = compare(*runs, shared_tasks=shared_tasks)
    if as_json:
        print_json(comparisons)
    for number, comparison in enumerate(comparisons):
        if not as_json:
            click.echo("\n" if number else "", nl=False)
            _show(comparison)
        for warning in comparison.warnings:
            click.echo(printable(f"Warning: {warning}"), err=True)
    return 0


def _show(comparison: "Comparison") -> None:
    click.echo(printable(f"{comparison.run} against {comparison.baseline}, on {comparison.tasks} tasks\n"))
    rows = []
    for name, each in comparison.entries.items():
        if each.success:
            rows.append(_row(name, each.success))
        elif each.reward:
            rows.append(_row(f"{name} (reward)", each.reward, ".3f"))
    if comparison.success:
        rows.append(_row("Overall" if rows else "Success", comparison.success))
    if comparison.reward:
        rows.append(_row("Mean reward", comparison.reward, ".3f"))
    corner = "Success" if comparison.entries else ""
    print_table([[corner, "Baseline", "Run", "Difference (95% interval)", ""], *rows])
    click.echo()
    for label, flips in (("Gained", comparison.gained), ("Lost", comparison.lost)):
        if not (flips or comparison.success):
            continue
        named = ", ".join(map(_named, flips[:_FLIPS_SHOWN]))
        if len(flips) > _FLIPS_SHOWN:
            named += ", ..."
        click.echo(printable(f"{label} on {len(flips)} tasks{': ' if flips else '.'}{named}"))
    click.echo(printable(_conclusion(comparison)))


def _row(label: str, found: "Difference", form: str = ".1%") -> list[str]:
    change = f"{found.difference:+{form}} ({found.interval[0]:+{form}} to {found.interval[1]:+{form}})"
    return [label, f"{found.baseline:{form}}", f"{found.run:{form}}", change, found.verdict]


def _named(flip: "Flip") -> str:
    name = f"{flip.entry} {flip.task_id or f'seed {flip.seed}'}".strip()
    return name if abs(flip.run - flip.baseline) == 1 else f"{name} ({flip.baseline:.0%} to {flip.run:.0%})"


def _conclusion(comparison: "Comparison") -> str:
    found = comparison.success or comparison.reward
    if found is None:
        said = "An entry reports no success, so there is no overall figure."
    elif found.verdict == "within noise":
        what = "success" if comparison.success else "reward"
        said = f"The difference in {what} is within noise: these tasks do not show that either is better."
    else:
        does = "succeeds {} often" if comparison.success else "earns {}"
        said = (
            f"{comparison.run} {does.format('more' if found.verdict == 'better' else 'less')}, beyond noise."
        )
    shown = [each.success or each.reward for each in comparison.entries.values()]
    if len(shown) > 1 and any(each and each.verdict != "within noise" for each in shown):
        said += "\nOf entries with no real difference, up to one in 20 shows one by chance."
    return said
