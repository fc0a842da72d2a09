"""`gym-agents export`."""

from typing import Any

import click

from gym_agents.cli.shared import json_flag, print_json


@click.command("export")
@click.argument("run")
@click.option(
    "--format",
    metavar="NAME",
    help="chat (for TRL), openai (for hosted fine-tuning), parquet, csv or swe-bench.  "
    "[default: chat, or the table that --out ends in]",
)
@click.option("--out", metavar="FILE", help="Where to write.  [default: in the run's folder]")
@click.option("--keep", metavar="success|all", help="[default: success for conversations, all for tables]")
@click.option("--seat", "seats", metavar="SEAT", multiple=True, help="Only this seat or role.")
@click.option("--attempt", type=int, help="Only this attempt at each task.  [default: all; 0 for swe-bench]")
@click.option("--rows", metavar="episodes|turns", help="What a table's row is.  [default: episodes]")
@json_flag
def command(run: str, out: str | None, as_json: bool, **settings: Any) -> None:
    """Write a run in a format that another tool reads."""
    from gym_agents.benchmarks.export.writing import export

    done = export(run, out, **settings)
    if done.errors:
        click.echo(
            f"{done.errors} episodes ended in errors and are left out. Resume the run to play them.", err=True
        )
    if done.held_out:
        advice = "A model tuned on them cannot be tested on those tasks. Record a run with -o split=train."
        click.echo(f"Warning: {done.held_out} conversations are not of the train split. {advice}", err=True)
    if as_json:
        print_json(done)
    else:
        click.echo(f"Wrote {done.records} records to {done.out}")
