"""ScienceWorld's Java simulator: started when first needed, and again after it dies or hangs."""

import contextlib
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock

from gym_agents.core.errors import InfrastructureError, InputError, require_extra
from gym_agents.envs.bridges.deadline import ANSWER_SECONDS, deadline

_launch_lock = threading.Lock()


def require_simulator() -> None:
    require_extra("scienceworld", "scienceworld")
    if not shutil.which("java"):
        raise InputError(
            "This needs Java. On Debian or Ubuntu, run: sudo apt-get install default-jre-headless"
        )


class Simulator:
    def __init__(self) -> None:
        self._server: Any = None

    @property
    def process(self) -> "subprocess.Popen[bytes] | None":
        return self._server._gateway.java_process if self._server else None

    @contextlib.contextmanager
    def running(self) -> Iterator[Any]:
        """Give the package's `ScienceWorldEnv`. Whatever goes wrong on the Java side is infrastructure."""
        from py4j.protocol import Py4JError

        try:
            self._server = self._server or _launch()
            if self._server._gateway.java_process.poll() is not None:
                raise ChildProcessError
            with deadline(self._server.kill):
                yield self._server
        except (Py4JError, OSError) as error:
            self.close()
            raise InfrastructureError(
                f"ScienceWorld's Java process died, failed or gave no answer in {ANSWER_SECONDS} s. "
                "The next reset starts another."
            ) from error

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            server.close()


def _launch() -> Any:
    from scienceworld import ScienceWorldEnv

    class Server(ScienceWorldEnv):  # type: ignore[misc]
        def kill(self) -> None:
            """Say nothing more to Java: once it is dead, py4j logs a traceback for every try."""
            if gateway := self.__dict__.get("_gateway"):
                gateway._gateway_client.is_connected = False
                gateway.java_process.kill()

        def close(self) -> None:
            self.kill()
            if gateway := self.__dict__.pop("_gateway", None):
                with gateway.java_process:
                    gateway.close()
            if folder := self.__dict__.pop("_obj_tree_tempdir", None):
                folder.cleanup()

    try:
        with _watched_launch():
            # The turn limit is ours to apply: the package reports its own as a finished task.
            return Server(envStepLimit=sys.maxsize)
    except ValueError as error:
        raise InfrastructureError(
            "Java did not start ScienceWorld. Check that `java -version` works."
        ) from error


@contextlib.contextmanager
def _watched_launch() -> Iterator[None]:
    """py4j hands over its process only once Java has answered, which is too late to end one that hangs."""
    with _launch_lock, contextlib.ExitStack() as watch, contextlib.ExitStack() as on_failure:

        def start(*arguments: Any, **options: Any) -> "subprocess.Popen[bytes]":
            process = on_failure.enter_context(subprocess.Popen(*arguments, **options))
            on_failure.callback(process.kill)
            watch.enter_context(deadline(process.kill))
            return process

        with mock.patch("py4j.java_gateway.Popen", start):
            yield
        on_failure.pop_all()
