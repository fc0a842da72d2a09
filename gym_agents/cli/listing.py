"""`gym-agents list`."""

import click

from gym_agents.cli.shared import json_flag, print_json, print_table, stdout_kept_clean
from gym_agents.core.registry import list_envs


@click.command("list")
@json_flag
def command(as_json: bool) -> None:
    """List the environments, built in and installed."""
    with stdout_kept_clean():
        listings = list_envs()
    if as_json:
        print_json(listings)
    else:
        rows = [
            (each.id, each.api, "yes" if each.oracle else "no", "; ".join(each.needs)) for each in listings
        ]
        print_table([("Id", "API", "Oracle", "Needs"), *rows])
