"""`gym-agents synth worlds`."""

from typing import Any

import click

from gym_agents.cli.shared import json_flag, out_folder
from gym_agents.cli.synth.printing import print_report


@click.command("worlds")
@out_folder
@click.option("--count", type=int, default=1, show_default=True, help="How many worlds.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--size", default="medium", show_default=True, help="tiny (for small models), small or medium.")
@click.option("--tasks", type=int, default=10, show_default=True, help="Tasks a world.")
@json_flag
def command(out: str, as_json: bool, **settings: Any) -> None:
    """Compose worlds from business patterns."""
    from gym_agents.synthesis.procedural.job import synth_worlds

    print_report(synth_worlds(out, progress=True, **settings), as_json, settings["count"] * settings["tasks"])
