"""`gym-agents synth`, a file a subcommand."""

import click

from gym_agents.cli.synth import bugs, from_db, from_prompt, gate, worlds

command = click.Group(
    "synth",
    [worlds.command, from_db.command, from_prompt.command, gate.command, bugs.command],
    help="Generate tool worlds and bugs to fix, as tasks that are proved.",
)
