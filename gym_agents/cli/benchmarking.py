"""The flags and the last words that `eval` and `tournament` have in common."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from gym_agents.cli.shared import printable


def benchmark_options(command: Callable[..., int]) -> Callable[..., int]:
    """Add the settings that `eval` and `tournament` share."""
    for option in (
        click.option("--seed", type=int, default=0, show_default=True, help="Seeds agents, not tasks."),
        click.option("--device", default="auto", show_default=True, help="For hf: cpu, cuda or cuda:N."),
        click.option("--max-tokens", type=int, help="The longest reply.  [default: for hf: and vllm:, 512]"),
        click.option("--temperature", type=float, help="[default: for hf: and vllm:, 0; 1 with attempts]"),
        click.option(
            "--concurrency",
            type=int,
            help="Episodes at once.  [default: 64, or fewer for a browser or sandbox]",
        ),
        click.option("--attempts", type=int, default=1, show_default=True, help="Episodes a task."),
        click.option("--tasks", type=int, help="How many tasks.  [default: all of a finite set, or 100]"),
        click.option(
            "-a",
            "agent_options",
            metavar="[NAME.]KEY=VALUE",
            multiple=True,
            callback=_parse_agent_options,
            help="An agent option, for all or for one seat or label: top_p, prompt.*, extra.*, price.input, "
            "price.output, key_variable, timeout, retries, or a parameter of your own agent.",
        ),
        click.option(
            "--base-url",
            metavar="[NAME=]URL",
            multiple=True,
            callback=parse_keyed,
            help="The server of openai: and vllm:, or of one seat or label.  [default: $OPENAI_BASE_URL]",
        ),
    ):
        command = option(command)
    return command


def status_after(
    errors: int, first_error: str | None, crashes: int = 0, first_crash: str | None = None
) -> int:
    """Tell of episodes lost to errors and of an agent's crashes, and give the exit status."""
    if crashes:
        advice = "They are scored, with the agent doing nothing from there on."
        message = f"The agent crashed in {crashes} episodes. {advice} First: {first_crash}"
        click.echo(printable(message), err=True)
    if errors:
        advice = "They are not scored, and the same command tries them again."
        message = f"{errors} episodes were lost to errors. {advice} First: {first_error}"
        click.echo(printable(message), err=True)
    return 1 if errors or crashes else 0


def parse_keyed(context: click.Context, parameter: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    """Read repeated `KEY=VALUE` and one plain `VALUE`, whose key is `*`."""
    values = {}
    for text in texts:
        key, value = split_key(text)
        if (key or "*") in values:
            raise click.BadParameter(f"{key} is named twice." if key else "give only one without NAME=.")
        values[key or "*"] = value
    return values


def split_key(text: str) -> tuple[str | None, str]:
    """An `=` in a model's path or in a URL comes after a colon, so it begins no key."""
    keyed = re.fullmatch(r"([\w.-]+)=(.*)", text, re.DOTALL)
    if keyed and not keyed[2]:
        raise click.BadParameter(f"{text} needs a value.")
    return (keyed[1], keyed[2]) if keyed else (None, text)


def _parse_agent_options(
    context: click.Context, parameter: click.Parameter, texts: Sequence[str]
) -> dict[str, Any]:
    from gym_agents.agents.options import nested
    from gym_agents.core.schema import parse_assignment

    return nested(map(parse_assignment, texts))
