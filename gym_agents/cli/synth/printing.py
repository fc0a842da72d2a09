"""Prints what a `synth` command made."""

from typing import TYPE_CHECKING

import click

from gym_agents.cli.shared import print_json, print_table

if TYPE_CHECKING:
    from gym_agents.synthesis.report import SynthReport


def print_report(report: "SynthReport", as_json: bool, wanted: int) -> None:
    if report.tasks < wanted:
        click.echo(
            f"The rows allow {report.tasks} distinct tasks, fewer than the {wanted} asked for.", err=True
        )
    if report.test_tasks in (0, report.tasks):
        click.echo("One split has no tasks. To play them all, pass -o split=all.", err=True)
    if as_json:
        print_json(report)
        return
    print_table(
        [
            ("Worlds", f"{report.worlds}, with {report.tools} tools, in {report.out}"),
            ("Tasks", f"{report.tasks}, of which {report.test_tasks} are in the test split"),
            *(("Table", table) for table in report.tables),
            *(("Rejected", f"{count}: {reason}") for reason, count in report.reasons.items()),
            *(("Left out", part) for part in report.left_out),
        ]
    )
