"""`gym-agents synth worlds`."""

from typing import Any

import click

from gym_agents.cli.shared import executor_option, json_flag, out_folder
from gym_agents.cli.synth.printing import print_report

_WORLDS_PER_WORKER = 8


@click.command("worlds")
@out_folder
@click.option("--count", type=int, default=1, show_default=True, help="How many worlds.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--size",
    default="medium",
    show_default=True,
    help="minimal (3 tools) and tiny (5) are for small models. Then come small, medium and large.",
)
@click.option("--tasks", type=int, default=10, show_default=True, help="Tasks a world.")
@click.option("--difficulty", metavar="N|N-M", help="The calls that a task takes.  [default: 1-12]")
@click.option("--domain", metavar="NAME", help="One kind of business, such as hotel.  [default: any]")
@click.option(
    "--canaries", type=float, help="The share of worlds with planted instructions.  [default: 0.25]"
)
@click.option("--workers", type=int, help="Processes to use.  [default: one a core]")
@executor_option
@json_flag
def command(out: str, as_json: bool, count: int, workers: int | None, executor: str, **design: Any) -> None:
    """Compose worlds from business patterns."""
    from gym_agents.synthesis.procedural.job import synth_worlds
    from gym_agents.synthesis.procedural.workers import usable_cores

    if workers is None and executor == "local":
        workers = max(1, min(usable_cores(), count // _WORLDS_PER_WORKER))
    report = synth_worlds(out, count=count, workers=workers, executor=executor, progress=True, **design)
    print_report(report, as_json, count * design["tasks"])
