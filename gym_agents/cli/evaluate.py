"""`gym-agents eval`."""

import difflib
from pathlib import Path
from typing import Any

import click

from gym_agents.cli.benchmarking import benchmark_options, parse_keyed, status_after
from gym_agents.cli.shared import (
    env_options,
    executor_option,
    experience_option,
    json_flag,
    out_folder,
    print_json,
    print_table,
    printable,
    stdout_kept_clean,
)


@click.command("eval")
@click.argument("env", metavar="ENV_OR_SUITE")
@click.option(
    "--agent",
    metavar="[SEAT=]AGENT",
    required=True,
    multiple=True,
    callback=parse_keyed,
    help="oracle, random, noop, script[:NAME], hf:MODEL_OR_CHECKPOINT, openai:MODEL, vllm:MODEL, "
    "constrained:vllm:MODEL, whose replies are held to the choices, or your own file.py:name. "
    "Repeat it by seat.",
)
@out_folder
@env_options
@benchmark_options
@experience_option
@executor_option
@json_flag
def command(env: str, agent: dict[str, str], out: str, as_json: bool, **settings: Any) -> int:
    """Benchmark an agent on the test split of an environment, or on a suite.

    A suite is smoke, core, a family's name, or a YAML file.
    """
    from gym_agents.benchmarks.evaluation import evaluate
    from gym_agents.benchmarks.metrics import headline, seat_table
    from gym_agents.benchmarks.suites.file import built_in_suites, names_suite

    # No environment's id is a plain word, so a near miss gets a suite's name for its suggestion.
    if names_suite(env) or (env.isalpha() and difflib.get_close_matches(env, built_in_suites(), cutoff=0.8)):
        return _suite(env, agent, out, as_json, settings)
    with stdout_kept_clean():
        summary = evaluate(env, agent, out, progress=True, **settings)
    if as_json:
        print_json(summary)
    else:
        print_table([*headline(summary), ("Report", Path(out) / "report.html")])
        if rows := seat_table(summary):
            click.echo()
            print_table(rows)
    return status_after(summary.errors, summary.first_error, summary.crashes, summary.first_crash)


def _suite(suite: str, agent: dict[str, str], out: str, as_json: bool, settings: dict[str, Any]) -> int:
    from gym_agents.benchmarks.suites.playing import evaluate_suite
    from gym_agents.benchmarks.suites.summary import suite_table

    with stdout_kept_clean():
        summary = evaluate_suite(suite, agent, out, progress=True, **settings)
    if as_json:
        print_json(summary)
    else:
        print_table(suite_table(summary))
        click.echo(printable(f"\nReport: {Path(out) / 'report.html'}"))
    if summary.unfrozen:
        is_altered = settings["tasks"] or settings["options"]
        cause = (
            "--tasks or -o changed them, or they have no hash" if is_altered else "see `gym-agents freeze`"
        )
        click.echo(f"{len(summary.unfrozen)} entries were not played as frozen sets: {cause}.", err=True)
    for name, reason in summary.unavailable.items():
        click.echo(printable(f"{name} was not played. {reason}"), err=True)
    parts = summary.entries.values()
    first_error = next((each.first_error for each in parts if each.errors), None)
    first_crash = next((each.first_crash for each in parts if each.crashes), None)
    status = status_after(summary.errors, first_error, sum(each.crashes for each in parts), first_crash)
    return 1 if summary.unavailable else status
