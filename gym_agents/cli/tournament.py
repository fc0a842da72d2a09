"""`gym-agents tournament`."""

from collections.abc import Sequence
from typing import Any

import click

from gym_agents.cli.benchmarking import benchmark_options, split_key, status_after
from gym_agents.cli.shared import (
    env_options,
    json_flag,
    out_folder,
    print_json,
    print_table,
    stdout_kept_clean,
)


def _parse_agents(context: click.Context, parameter: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    agents = {label or agent: agent for label, agent in map(split_key, texts)}
    if len(agents) < len(texts):
        raise click.BadParameter("two agents have the same name. Label them, as in --agent old=AGENT.")
    return agents


@click.command("tournament")
@click.argument("env")
@click.option(
    "--agent",
    "agents",
    metavar="[LABEL=]AGENT",
    multiple=True,
    callback=_parse_agents,
    help="As for eval. Give two or more.  [default: the game's scripts]",
)
@out_folder
@env_options
@benchmark_options
@json_flag
def command(env: str, agents: dict[str, str], out: str, as_json: bool, **settings: Any) -> int:
    """Rate agents in a round robin on the game ENV, with seats swapped."""
    from gym_agents.benchmarks.round_robin import tournament
    from gym_agents.benchmarks.standings import standings_rows

    with stdout_kept_clean():
        standings = tournament(env, agents, out, progress=True, **settings)
    if as_json:
        print_json(standings)
    elif standings.table:
        print_table(standings_rows(standings.table))
    return status_after(standings.errors, standings.first_error, standings.crashes, standings.first_crash)
