"""`gym-agents synth gate`."""

import click

from gym_agents.cli.shared import json_flag, out_folder, printable, stdout_kept_clean
from gym_agents.cli.synth.printing import print_report


@click.command("gate")
@click.argument("world")
@out_folder
@click.option("--add", metavar="FILE.py", multiple=True, help="Tools, policy and tasks to add. Repeatable.")
@click.option("--tasks-file", metavar="FILE", help="Tasks to add, as YAML, JSON or JSONL.")
@json_flag
def command(world: str, out: str, add: tuple[str, ...], tasks_file: str | None, as_json: bool) -> int:
    """Prove WORLD, a world's folder or a Python file, with any additions.

    WORLD is only read. Tasks that fail are listed and left out, and the exit status is then 1.
    """
    from gym_agents.synthesis.authored.job import synth_gate

    with stdout_kept_clean():
        report = synth_gate(world, out, add=add, tasks_file=tasks_file)
    for failure in report.failed:
        click.echo(printable(f"Failed: {failure}"), err=True)
    print_report(report, as_json, 0)
    return int(bool(report.failed))
