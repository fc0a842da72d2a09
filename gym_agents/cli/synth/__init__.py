"""`gym-agents synth`, a file a subcommand."""

import click

from gym_agents.cli.synth import from_db, from_prompt, gate, worlds

command = click.Group(
    "synth",
    [worlds.command, from_db.command, from_prompt.command, gate.command],
    help="Generate tool worlds whose tasks are proved.",
)
