"""`gym-agents eval`."""

from pathlib import Path
from typing import Any

import click

from gym_agents.cli.shared import (
    benchmark_options,
    env_options,
    executor_option,
    json_flag,
    out_folder,
    parse_keyed,
    print_json,
    print_table,
    status_after,
    stdout_kept_clean,
)


@click.command("eval")
@click.argument("env")
@click.option(
    "--agent",
    metavar="[SEAT=]AGENT",
    required=True,
    multiple=True,
    callback=parse_keyed,
    help="oracle, random, noop, script[:NAME], hf:MODEL_OR_CHECKPOINT, openai:MODEL, vllm:MODEL, or "
    "constrained:vllm:MODEL, whose replies are held to the choices. Repeat it by seat.",
)
@out_folder
@env_options
@benchmark_options
@executor_option
@json_flag
def command(env: str, agent: dict[str, str], out: str, as_json: bool, **settings: Any) -> int:
    """Benchmark an agent on the test split of ENV."""
    from gym_agents.benchmarks.evaluation import evaluate
    from gym_agents.benchmarks.metrics import describe_success, seat_table

    with stdout_kept_clean():
        summary = evaluate(env, agent, out, progress=True, **settings)
    if as_json:
        print_json(summary)
    else:
        print_table(
            [
                ("Success (95% interval)", describe_success(summary)),
                ("Mean reward", "none" if summary.mean_reward is None else f"{summary.mean_reward:.3f}"),
                ("Episodes", f"{summary.episodes} on {summary.tasks} tasks"),
                ("Report", Path(out) / "report.html"),
            ]
        )
        if rows := seat_table(summary):
            click.echo()
            print_table(rows)
    return status_after(summary.errors, summary.first_error)
