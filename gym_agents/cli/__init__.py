"""The command line: a file a command, each of which parses, calls the library and prints.

Commands import the library when they run, so that `--help` is quick.
"""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from gym_agents.cli import (
    check,
    compare,
    evaluate,
    export,
    freeze,
    listing,
    merge,
    new,
    play,
    quickstart,
    rescore,
    serve,
    synth,
    tournament,
    train,
    view,
)
from gym_agents.cli.shared import printable
from gym_agents.core.errors import GymAgentsError, InputError
from gym_agents.core.version import VERSION


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION)
def commands() -> None:
    """A gym for training and benchmarking LLM agents with reinforcement learning."""


for _module in (
    *(quickstart, listing, new, play, check, synth),
    *(evaluate, freeze, compare, view, export, rescore, tournament),
    *(train, merge, serve),
):
    commands.add_command(_module.command)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 for success, 1 for a failed check or lost episodes, and 2 for bad input."""
    try:
        sys.exit(commands.main(arguments, "gym-agents", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        _stop(error.format_message(), 2)
    except click.ClickException as error:
        _stop(f"Error: {error.format_message()}{_advice(error)}", 2)
    except click.Abort:
        _stop("Interrupted. The same command resumes.", 130)
    except (GymAgentsError, OSError) as error:
        _stop(f"Error: {error}", 2 if isinstance(error, InputError) else 1)


def _advice(error: click.ClickException) -> str:
    """`train` takes bare KEY=VALUE, and the other commands take it after `-o`, so people mix them up."""
    if not isinstance(error, click.UsageError) or error.ctx is None:
        return ""
    flags = {flag for each in error.ctx.command.params for flag in each.opts}
    if isinstance(error, click.NoSuchOption) and "overrides" in flags:
        return " A recipe's key is given as KEY=VALUE, with no dashes."
    if "-o" in flags and "extra argument" in error.message and "=" in error.message:
        return ". An environment's option is given as -o KEY=VALUE."
    return ""


def _stop(message: str, status: int) -> NoReturn:
    click.echo(printable(message), err=True)
    sys.exit(status)
