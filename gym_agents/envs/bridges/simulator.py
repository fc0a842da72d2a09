"""ScienceWorld's Java simulator: started when first needed, and again after it dies."""

import contextlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from gym_agents.core.errors import InfrastructureError, InputError, require_extra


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
            yield self._server
        except (Py4JError, OSError) as error:
            self.close()
            raise InfrastructureError(
                "ScienceWorld's Java process died or failed. The next reset starts another."
            ) from error

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            server.close()


def _launch() -> Any:
    from scienceworld import ScienceWorldEnv

    class Server(ScienceWorldEnv):  # type: ignore[misc]
        def close(self) -> None:
            """Say nothing more to Java: if it is dead, py4j logs a traceback for every object it frees."""
            if gateway := self.__dict__.pop("_gateway", None):
                gateway._gateway_client.is_connected = False
                gateway.close()
                with gateway.java_process as process:
                    process.kill()
            if folder := self.__dict__.pop("_obj_tree_tempdir", None):
                folder.cleanup()

    try:
        # The turn limit is ours to apply: the package reports its own as a finished task.
        return Server(envStepLimit=sys.maxsize)
    except ValueError as error:
        raise InfrastructureError(
            "Java did not start ScienceWorld. Check that `java -version` works."
        ) from error
