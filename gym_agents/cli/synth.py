"""`gym-agents synth`."""

from typing import TYPE_CHECKING, Any

import click

from gym_agents.cli.shared import json_flag, out_folder, print_json, print_table

if TYPE_CHECKING:
    from gym_agents.synthesis.jobs import SynthReport


@click.group("synth")
def command() -> None:
    """Generate tool worlds whose tasks are proved."""


@command.command("worlds")
@out_folder
@click.option("--count", type=int, default=1, show_default=True, help="How many worlds.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--size", default="medium", show_default=True, help="tiny (for small models), small or medium.")
@click.option("--tasks", type=int, default=10, show_default=True, help="Tasks a world.")
@json_flag
def worlds(out: str, as_json: bool, **settings: Any) -> None:
    """Compose worlds from business patterns."""
    from gym_agents.synthesis.jobs import synth_worlds

    _print(synth_worlds(out, progress=True, **settings), as_json, settings["count"] * settings["tasks"])


@command.command("from-db")
@click.argument("source")
@out_folder
@click.option("--tasks", type=int, default=200, show_default=True, help="The most tasks to make.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--table", "tables", metavar="NAME", multiple=True, help="Make tools for this table only. Repeatable."
)
@click.option("--tiny", is_flag=True, help="One look-up and up to three changes, for small models.")
@json_flag
def from_db(source: str, out: str, as_json: bool, **settings: Any) -> None:
    """Make a world from the SQLite file SOURCE, which is only read."""
    from gym_agents.synthesis.jobs import synth_from_db

    _print(synth_from_db(source, out, **settings), as_json, settings["tasks"])


def _print(report: "SynthReport", as_json: bool, wanted: int) -> None:
    if report.tasks < wanted:
        click.echo(
            f"The rows allow {report.tasks} distinct tasks, fewer than the {wanted} asked for.", err=True
        )
    if report.test_tasks in (0, report.tasks):
        click.echo("One split has no tasks. To play them all, pass -o split=all.", err=True)
    if as_json:
        print_json(report)
        return
    print_table(
        [
            ("Worlds", f"{report.worlds}, with {report.tools} tools, in {report.out}"),
            ("Tasks", f"{report.tasks}, of which {report.test_tasks} are in the test split"),
            *(("Rejected", f"{count}: {reason}") for reason, count in report.reasons.items()),
            *(("Left out", part) for part in report.left_out),
        ]
    )
