"""`gym-agents synth bugs`."""

from typing import Any

import click

from gym_agents.cli.shared import json_flag, out_folder, print_json, print_table


@click.command("bugs")
@click.argument("repo")
@out_folder
@click.option("--tasks", type=int, default=100, show_default=True, help="The most tasks to make.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--venv", metavar="DIR", help="A virtual environment with what the tests need.")
@click.option("--test-cmd", metavar="COMMAND", help="[default: pytest if it is there, or else unittest]")
@click.option("--test-seconds", type=float, default=60.0, show_default=True, help="For one run of the tests.")
@click.option("--include", metavar="PATTERN", multiple=True, help="Change only these files. Repeatable.")
@click.option("--name", help="The project's name in task ids.  [default: that of REPO]")
@click.option("--split", metavar="train|test", help="Put every task on one side.  [default: by function]")
@click.option(
    "--runs", type=int, default=2, show_default=True, help="How often a bug must break the same tests."
)
@click.option("--min-failing", type=int, default=1, show_default=True, help="Tests that a bug must break.")
@click.option(
    "--per-function", type=int, default=3, show_default=True, help="The most tasks in one function."
)
@click.option("--sandbox", metavar="bubblewrap|docker", default="bubblewrap", show_default=True)
@click.option("--workers", type=int, help="Sandboxes at a time.  [default: one a core]")
@json_flag
def command(repo: str, out: str, as_json: bool, workers: int | None, **settings: Any) -> None:
    """Put bugs into a Python project, and keep those that its tests catch as tasks for SWE-v0.

    REPO is a folder or a source archive. It is only read, and its code runs only in a sandbox.
    """
    from gym_agents.synthesis.bugs.job import synth_bugs
    from gym_agents.synthesis.procedural.workers import usable_cores

    workers = usable_cores() if workers is None else workers
    report = synth_bugs(repo, out, workers=workers, progress=True, **settings)
    if report.tasks < settings["tasks"]:
        click.echo(f"The project gave {report.tasks} of the {settings['tasks']} tasks asked for.", err=True)
    if report.tasks and report.test_tasks in (0, report.tasks) and not settings["split"]:
        click.echo("One split has no tasks. To play them all, pass -o split=all.", err=True)
    if as_json:
        print_json(report)
        return
    print_table(
        [
            ("Tasks", f"{report.tasks}, of which {report.test_tasks} are in the test split, in {report.out}"),
            ("Tests", f"{report.tests} pass every time"),
            *(("Flaky", name) for name in report.flaky_tests),
            *(("Rejected", f"{count}: {reason}") for reason, count in report.reasons.items()),
        ]
    )
