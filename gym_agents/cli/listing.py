"""`gym-agents list`."""

import click

from gym_agents.cli.shared import json_flag, print_json, print_table, stdout_kept_clean
from gym_agents.core.registry import list_envs
from gym_agents.trainers.catalog import list_recipes


@click.command("list")
@click.option("--recipes", is_flag=True, help="List the built-in recipes instead.")
@json_flag
def command(recipes: bool, as_json: bool) -> None:
    """List the environments, built in and installed."""
    (_print_recipes if recipes else _print_envs)(as_json)


def _print_recipes(as_json: bool) -> None:
    if as_json:
        print_json(list_recipes())
    else:
        print_table(list_recipes().items())


def _print_envs(as_json: bool) -> None:
    with stdout_kept_clean():
        listings = list_envs()
    if as_json:
        print_json(listings)
    else:
        rows = [
            (each.id, each.api, "yes" if each.oracle else "no", "; ".join(each.needs)) for each in listings
        ]
        print_table([("Id", "API", "Oracle", "Needs"), *rows])
