"""`gym-agents serve`."""

import contextlib
import logging
import signal
import threading
from collections.abc import Iterator
from typing import Any

import click

from gym_agents.cli.shared import env_options, printable
from gym_agents.core.episode import Episode
from gym_agents.serve.limits import ServerLimits

_DEFAULTS = ServerLimits()


@click.command("serve", context_settings={"show_default": True})
@click.argument("env")
@env_options
@click.option("--host", default="127.0.0.1", help="Any but loopback needs a token in $GYM_AGENTS_TOKEN.")
@click.option("--port", type=int, default=8000, help="0 takes any free one.")
@click.option("--split", "splits", multiple=True, help="A split that clients may play.  [default: train]")
@click.option("--mcp", is_flag=True, help="Serve one task of a tool world over MCP, at /mcp.")
@click.option("--stdio", is_flag=True, help="The same, on standard input and output.")
@click.option("--seed", type=click.IntRange(0), help="For MCP, which task to serve.  [default: 0]")
@click.option("--max-connections", default=_DEFAULTS.connections, help="Environments in play at once.")
@click.option("--idle-seconds", default=_DEFAULTS.idle_seconds, help="Then a silent client is dropped.")
@click.option("--max-message-bytes", default=_DEFAULTS.message_bytes, help="The most that a client may send.")
def command(
    env: str,
    options: dict[str, Any],
    host: str,
    port: int,
    splits: tuple[str, ...],
    mcp: bool,
    stdio: bool,
    seed: int | None,
    max_connections: int,
    idle_seconds: float,
    max_message_bytes: int,
) -> int:
    """Serve an environment over OpenEnv, or a tool world over MCP, until Ctrl-C."""
    limits = ServerLimits(max_connections, idle_seconds, max_message_bytes)
    _log_to_stderr()
    if not (mcp or stdio):
        if seed is not None:
            raise click.UsageError("--seed is for --mcp. An OpenEnv client gives the seed when it resets.")
        from gym_agents.serve.openenv_server import EnvServer

        server = EnvServer(env, options, splits=splits, host=host, port=port, limits=limits)
        with server, _until_stopped():
            _announce(f"{env} over OpenEnv at {server.url}", server.has_token, limits)
        return 0

    if len(splits) > 1:
        raise click.UsageError("MCP serves one task, so give one --split.")
    from gym_agents.core.running import run_sync
    from gym_agents.serve.tool_server import ToolServer, serve_on_stdio

    split, seed = splits[0] if splits else None, seed or 0
    if stdio:
        # The SDK reads on a thread that cannot be interrupted, so Ctrl-C would wait for the next line.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        return int(not run_sync(serve_on_stdio(env, options, split, seed, limits, _report)).scored)
    with ToolServer(env, options, split=split, host=host, port=port, limits=limits) as tools:
        task = tools.open(seed, path="/mcp")
        with _until_stopped():
            _announce(f"{env}, seed {seed}, over MCP at {task.url}", tools.has_token, limits)
            try:
                task.wait()
            finally:
                _report(task.grade())
        return int(not task.grade().scored)


@contextlib.contextmanager
def _until_stopped() -> Iterator[None]:
    """Run the block, then wait for Ctrl-C or SIGTERM, either of which is the normal end of a server."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            yield
            threading.Event().wait()
    finally:
        signal.signal(signal.SIGTERM, before)


def _announce(what: str, has_token: bool, limits: ServerLimits) -> None:
    access = "Clients need the token." if has_token else "Any program on this machine can connect."
    click.echo(f"Serving {what}\n{access} Limits: {limits}.", err=True)


def _report(episode: Episode) -> None:
    if episode.scored:
        result = "solved" if episode.success else "not solved"
        outcome = f"{result}, reward {episode.reward:g} ({episode.ending})"
    else:
        outcome = f"not scored. {episode.error}"
    click.echo(printable(f"{episode.task_id}: {outcome}"), err=True)


def _log_to_stderr() -> None:
    """A failure may quote what a client sent."""

    class Printable(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return printable(super().format(record))

    handler = logging.StreamHandler()
    handler.setFormatter(Printable("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[handler])
