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
    "--table", "tables", metavar="NAME", multiple=True, help="Make tools for this table only. Repeatable."
)
@click.option("--tiny", is_flag=True, help="One look-up and up to three changes, for small models.")
@json_flag
def command(source: str, out: str, as_json: bool, **settings: Any) -> None:
    """Make a world from the SQLite file SOURCE, which is only read."""
    from gym_agents.synthesis.from_db.job import synth_from_db

    print_report(synth_from_db(source, out, **settings), as_json, settings["tasks"])
