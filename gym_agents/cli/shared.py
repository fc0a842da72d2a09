"""The flags and the printing that commands have in common."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click


def _parse_options(
    context: click.Context, parameter: click.Parameter, texts: Sequence[str]
) -> dict[str, Any]:
    from gym_agents.core.schema import parse_assignment

    return dict(map(parse_assignment, texts))


env_options = click.option(
    "-o",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse_options,
    help="An environment option.",
)
experience_option = click.option(
    "-x",
    "experience",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse_options,
    help="Experience across episodes, such as store=lessons.sqlite or trials=3.",
)
executor_option = click.option(
    "--executor",
    type=click.Choice(["local", "ray"]),
    default="local",
    show_default=True,
    help="ray spreads the work over a running Ray cluster.",
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON value and nothing else.")
out_folder = click.option(
    "--out", metavar="DIR", required=True, help="Where to write. The same command resumes."
)


def stdout_kept_clean() -> contextlib.AbstractContextManager[object]:
    """Send whatever an environment or a library prints to stderr."""
    return contextlib.redirect_stdout(sys.stderr)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=lambda each: dataclasses.asdict(each)))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def printable(text: str) -> str:
    """Spell out control characters, so that an environment's or a model's text cannot drive the terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)
