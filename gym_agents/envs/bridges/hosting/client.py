"""The caller's side: one child process serves all the games of this process."""

import atexit
import contextlib
import itertools
import json
import os
import subprocess
import sys
import threading
from dataclasses import asdict
from typing import Any

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.envs.bridges.deadline import ANSWER_SECONDS, deadline
from gym_agents.envs.bridges.hosting.protocol import Report, Setup

_CHILD = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__package__}.server import serve; serve(network=json.loads(sys.argv[2]))"
)


class Host:
    """A child process, which answers one request at a time."""

    def __init__(self, network: bool) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _CHILD, json.dumps(sys.path), json.dumps(network)],
            # Some games draw from sets of strings, whose order follows the hash seed.
            env=os.environ | {"PYTHONHASHSEED": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def ask(self, **request: Any) -> Any:
        line = json.dumps(request | {"seconds": ANSWER_SECONDS})
        assert self.process.stdin and self.process.stdout
        with self._lock:
            answer = ""
            try:
                with deadline(self.process.kill), contextlib.suppress(OSError, ValueError):
                    print(line, file=self.process.stdin, flush=True)
                    answer = self.process.stdout.readline()
            finally:
                # After an interrupt too: the unread answer would be taken for the next one.
                if not answer.endswith("\n"):
                    self.stop()
        if not answer.endswith("\n"):
            raise InfrastructureError(
                f"The process that runs the game died, or gave no answer in {ANSWER_SECONDS} s. "
                "The next reset starts another."
            )
        return json.loads(answer)

    def stop(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass


_hosts: dict[tuple[int, bool], Host] = {}
_hosts_lock = threading.Lock()
_table_numbers = itertools.count()


def _running_host(network: bool) -> Host:
    # A forked process, as in a vector environment, must not talk over its parent's pipes.
    key = (os.getpid(), network)
    with _hosts_lock:
        if key not in _hosts or _hosts[key].process.poll() is not None:
            _hosts[key] = Host(network)
        return _hosts[key]


class RemoteGame:
    """One environment's game, an episode at a time."""

    def __init__(self, setup: Setup) -> None:
        try:
            json.dumps(dict(**setup.options))
        except (TypeError, ValueError):
            raise InputError("game_options must map names to numbers, text or lists of them.") from None
        self.setup = setup
        self.host: Host | None = None
        self._table = next(_table_numbers)

    def describe(self) -> Report:
        """Start a trial episode, so that a wrong name or option is refused before any reset."""
        host = _running_host(self.setup.network)
        return _report(host.ask(do="describe", setup=asdict(self.setup)))

    def begin(self, seed: int) -> Report:
        self.host = _running_host(self.setup.network)
        return _report(self.host.ask(do="begin", table=self._table, setup=asdict(self.setup), seed=seed))

    def play(self, action: str) -> Report:
        if self.host is None:
            raise InputError("The environment is closed. Call reset() first.")
        return _report(self.host.ask(do="play", table=self._table, action=action))

    def close(self) -> None:
        host, self.host = self.host, None
        if host:
            with contextlib.suppress(InfrastructureError):
                host.ask(do="end", table=self._table)


def _report(answer: dict[str, Any]) -> Report:
    if "error" in answer:
        raise (InputError if answer["is_input"] else InfrastructureError)(answer["error"])
    return Report(**answer)
