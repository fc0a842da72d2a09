"""`gym-agents eval`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from gym_agents.cli.shared import (
    env_options,
    json_flag,
    out_folder,
    print_json,
    print_table,
    stdout_kept_clean,
)


def _parse_seats(context: click.Context, parameter: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    seats = {}
    for text in texts:
        seat, _, agent = text.partition("=")
        if not seat or not agent or seat in seats:
            raise click.BadParameter(f"name each seat once, as in customer=openai:MODEL, not {text!r}.")
        seats[seat] = agent
    return seats


@click.command("eval")
@click.argument("env")
@click.option("--agent", required=True, help="oracle, random, noop, hf:MODEL_OR_CHECKPOINT or openai:MODEL.")
@out_folder
@env_options
@click.option(
    "--base-url", metavar="URL", help="The server of an openai: agent.  [default: $OPENAI_BASE_URL]"
)
@click.option(
    "--seat",
    "seats",
    metavar="SEAT=AGENT",
    multiple=True,
    callback=_parse_seats,
    help="In a game, another agent for one seat. Repeatable.",
)
@click.option("--seat-base-url", metavar="URL", help="The server of those agents.  [default: --base-url]")
@click.option("--tasks", type=int, help="How many tasks.  [default: all of a finite set, or 100]")
@click.option("--attempts", type=int, default=1, show_default=True, help="Episodes a task.")
@click.option("--concurrency", type=int, default=64, show_default=True, help="Episodes at once.")
@click.option("--temperature", type=float, help="[default: for hf:, 0 with one attempt and otherwise 1]")
@click.option("--max-tokens", type=int, help="The longest reply.  [default: for hf:, 512]")
@click.option("--device", default="auto", show_default=True, help="For hf: cpu, cuda or cuda:N.")
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds the agent, not the tasks.")
@json_flag
def command(env: str, agent: str, out: str, as_json: bool, **settings: Any) -> int:
    """Benchmark an agent on the test split of ENV."""
    from gym_agents.benchmarks.evaluation import evaluate
    from gym_agents.benchmarks.metrics import describe_success

    with stdout_kept_clean():
        summary = evaluate(env, agent, out, progress=True, **settings)
    if as_json:
        print_json(summary)
    else:
        print_table(
            [
                ("Success (95% interval)", describe_success(summary)),
                ("Mean reward", "none" if summary.mean_reward is None else f"{summary.mean_reward:.3f}"),
                *(
                    (seat, f"success {each['success_rate']:.1%}, mean reward {each['mean_reward']:.3f}")
                    for seat, each in summary.by_seat.items()
                    if len(summary.by_seat) > 1
                ),
                *(
                    (name, f"{each['mean']:.3f}, the mean of {each['count']}")
                    for name, each in summary.measures.items()
                ),
                ("Episodes", f"{summary.episodes} on {summary.tasks} tasks"),
                ("Report", Path(out) / "report.html"),
            ]
        )
    if summary.errors:
        advice = "They are not scored, and the same command tries them again."
        click.echo(
            f"{summary.errors} episodes were lost to errors. {advice} First: {summary.first_error}", err=True
        )
    return 1 if summary.errors else 0
