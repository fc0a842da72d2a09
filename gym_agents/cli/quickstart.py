"""`gym-agents quickstart`."""

import click

from gym_agents.cli.shared import json_flag, print_json, print_table, stdout_kept_clean


@click.command("quickstart")
@click.argument("overrides", metavar="[KEY=VALUE]...", nargs=-1)
@click.option(
    "--db",
    metavar="SOURCE",
    help="Make the world from this SQLite file, SQL script, URL or CSV folder, which is only read.",
)
@click.option("--out", metavar="DIR", help="[default: runs/quickstart, or runs/quickstart-NAME with --db]")
@click.option("--tasks", type=int, default=200, show_default=True, help="Held-out tasks in each benchmark.")
@json_flag
def command(overrides: tuple[str, ...], db: str | None, out: str | None, tasks: int, as_json: bool) -> int:
    """Generate a world, benchmark a small model, train it, and benchmark it again.

    KEY=VALUE overrides a key of the training recipe, as in seed=1.
    """
    from gym_agents.benchmarks.metrics import describe_success
    from gym_agents.trainers.quickstart import LABELS, quickstart

    with stdout_kept_clean():
        result = quickstart(out, db=db, tasks=tasks, overrides=overrides, progress=True)
    if as_json:
        print_json(result)
    else:
        heading = ("Model", f"Success on {result.results['base'].tasks} held-out tasks (95% interval)")
        rows = [(LABELS[name], describe_success(summary)) for name, summary in result.results.items()]
        print_table(
            [
                heading,
                *rows,
                ("", ""),
                ("Checkpoint", result.checkpoints["trained"]),
                ("Report", result.report),
            ]
        )
    return 0
