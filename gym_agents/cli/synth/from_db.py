"""`gym-agents synth from-db`."""

from typing import Any

import click

from gym_agents.cli.shared import json_flag, out_folder
from gym_agents.cli.synth.printing import print_report


@click.command("from-db")
@click.argument("source")
@out_folder
@click.option("--tasks", type=int, default=200, show_default=True, help="The most tasks to make.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--table", "tables", metavar="NAME", multiple=True, help="Make tasks for this table only. Repeatable."
)
@click.option(
    "--rows", type=int, default=20_000, show_default=True, help="Sample a table that has more rows."
)
@click.option("--schema-only", is_flag=True, help="Copy no row, and make rows up instead.")
@click.option("--tiny", is_flag=True, help="One look-up and up to three changes, for small models.")
@json_flag
def command(source: str, out: str, as_json: bool, **settings: Any) -> None:
    """Make a world from your own database, which is only read.

    SOURCE is a SQLite file, a SQL script, a SQLAlchemy URL or a folder of CSV files.
    """
    from gym_agents.synthesis.from_db.job import synth_from_db

    print_report(synth_from_db(source, out, **settings), as_json, settings["tasks"])
