"""`gym-agents export`."""

import click

from gym_agents.cli.shared import json_flag, print_json


@click.command("export")
@click.argument("run")
@click.option("--format", "form", metavar="swe-bench", required=True, help="swe-bench gives predictions.")
@click.option("--out", metavar="FILE", help="Where to write.  [default: in the run's folder]")
@click.option("--attempt", type=int, default=0, show_default=True, help="Which attempt at each task.")
@json_flag
def command(run: str, form: str, out: str | None, attempt: int, as_json: bool) -> None:
    """Write a run in a format that another tool reads."""
    from gym_agents.benchmarks.export import export

    done = export(run, form, out, attempt=attempt)
    if done.errors:
        click.echo(
            f"{done.errors} episodes ended in errors and are left out. Resume the run to play them.", err=True
        )
    if as_json:
        print_json(done)
    else:
        click.echo(f"Wrote {done.records} records to {done.out}")
