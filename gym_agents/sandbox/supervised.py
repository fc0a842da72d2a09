"""The host's side of a sandbox. A back end starts the supervisor, and the rest is the same for all."""

import functools
import os
import threading
import time
import weakref
from importlib import resources
from typing import Protocol

from gym_agents.core.errors import InfrastructureError, require_count, require_seconds
from gym_agents.sandbox.inside.wire import CUT, FAILED, REPLY, REQUEST, RESTARTED, TIMED_OUT
from gym_agents.sandbox.layout import FILES_PER_MB, MEGABYTE, VARIABLES
from gym_agents.sandbox.protocol import Blueprint, Result

START = ("python3", "-I", "-S", "-X", "utf8", "-c", "exec(eval(input()))")
"""The first process. It reads the supervisor's source from the host, so an image needs nothing of ours."""

_PACKAGE = "gym_agents.sandbox.inside"
_LOADER = """
import sys
for name, source in {sources!r}:
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, name, "exec"), vars(module))
module.Supervisor(*{settings!r}).serve()
"""
_GRACE_SECONDS = 60.0
_TRANSFER_SECONDS = 300.0
_MESSAGE_BYTES = 1024


class Link(Protocol):
    """A line to the first process of a started sandbox."""

    def send(self, content: bytes, seconds: float) -> None: ...

    def receive(self, seconds: float) -> bytes:
        """Give some bytes, or none if the sandbox has ended."""

    def end(self) -> str:
        """End the sandbox, wait until it is gone, and give what it wrote to standard error."""


class Supervised:
    """A `Sandbox` over a link. Any thread may call it, and calls take turns."""

    def __init__(self, link: Link, blueprint: Blueprint, *, limit_processes: bool) -> None:
        self._link, self._limits = link, blueprint.limits
        self._disk = blueprint.limits.disk_mb * MEGABYTE
        self._lock = threading.Lock()
        self._received = bytearray()
        self._owner = os.getpid()
        self._end = weakref.finalize(self, _end_if_ours, link, self._owner)
        memory, files = self._limits.memory_mb * MEGABYTE, self._limits.disk_mb * FILES_PER_MB
        settings = (
            blueprint.workdir,
            {**VARIABLES, **blueprint.variables},
            self._limits.output_bytes,
            (memory, self._limits.processes, files, limit_processes),
        )
        program = _LOADER.format(sources=_sources(), settings=settings)
        self._exchange(f"{program!a}\n".encode(), 0, 0, "did not start")

    def run(self, command: str, *, seconds: float | None = None) -> Result:
        return self._run("run", command, seconds)

    def run_apart(self, command: str, *, seconds: float | None = None) -> Result:
        return self._run("run_apart", command, seconds)

    def read(self, path: str, *, max_bytes: int | None = None) -> bytes:
        max_bytes = self._disk if max_bytes is None else max_bytes
        require_count("max_bytes", max_bytes, 0)
        return self._call(("read", str(path), max_bytes), b"", max_bytes, path=path)[2]

    def write(self, path: str, content: bytes) -> None:
        self._call(("write", str(path)), content, 0, path=path)

    def snapshot(self) -> bytes:
        return self._call(("snapshot", 2 * self._disk, _TRANSFER_SECONDS), b"", 2 * self._disk)[2]

    def restore(self, archive: bytes) -> None:
        self._call(("restore", _TRANSFER_SECONDS), archive, 0)

    def close(self) -> None:
        self._end()

    def _run(self, how: str, command: str, seconds: float | None) -> Result:
        seconds = self._limits.seconds if seconds is None else seconds
        require_seconds("A time limit", seconds)
        if "\0" in command:
            return Result("bash: a command cannot hold a NUL character\n", 2)
        content = command.encode(errors="replace")
        try:
            flags, status, output = self._call(
                (how, float(seconds)), content, self._limits.output_bytes, seconds=seconds
            )
        except OSError as error:
            raise InfrastructureError(f"The sandbox could not start a command: {error.strerror}") from error
        return Result(
            output.decode(errors="replace"),
            None if flags & TIMED_OUT else status,
            cut=bool(flags & CUT),
            restarted=bool(flags & RESTARTED),
        )

    def _call(
        self,
        call: tuple[object, ...],
        content: bytes,
        max_bytes: int,
        *,
        seconds: float = _TRANSFER_SECONDS,
        path: str | None = None,
    ) -> tuple[int, int, bytes]:
        written = ascii(call).encode()
        request = REQUEST.pack(len(written), len(content)) + written + content
        flags, status, reply = self._exchange(request, max_bytes, seconds, "has died")
        if flags & FAILED:
            raise OSError(status, reply.decode(errors="replace"), path)
        return flags, status, reply

    def _exchange(self, request: bytes, max_bytes: int, seconds: float, fault: str) -> tuple[int, int, bytes]:
        if os.getpid() != self._owner:
            raise InfrastructureError("A sandbox can be used only by the process that opened it.")
        with self._lock:
            if not self._end.alive:
                raise InfrastructureError("The sandbox is closed.")
            deadline = time.monotonic() + seconds + _GRACE_SECONDS
            try:
                self._link.send(request, seconds + _GRACE_SECONDS)
                flags, status, size = REPLY.unpack(self._receive(REPLY.size, deadline))
                if size > max_bytes + _MESSAGE_BYTES:
                    raise ConnectionError("its reply is longer than was asked for")
                return flags, status, self._receive(size, deadline)
            except OSError as error:
                raise InfrastructureError(f"The sandbox {fault}: {self._end() or error}") from error
            except BaseException:
                # Half of an exchange would hand the next caller this one's reply.
                self._end()
                raise

    def _receive(self, size: int, deadline: float) -> bytes:
        while len(self._received) < size:
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError("timed out")
            chunk = self._link.receive(left)
            if not chunk:
                raise ConnectionError("its first process ended")
            self._received += chunk
        content = bytes(memoryview(self._received)[:size])
        del self._received[:size]
        return content


def _end_if_ours(link: Link, owner: int) -> str:
    """A forked child has a copy of its parent's sandbox, and must not end it by exiting."""
    return link.end() if os.getpid() == owner else ""


@functools.cache
def _sources() -> list[tuple[str, str]]:
    """The supervisor's modules, each after those that it imports."""
    folder = resources.files(_PACKAGE)
    names = ("wire", "shield", "usage", "processes", "shell", "files", "supervisor")
    return [(f"{_PACKAGE}.{name}", (folder / f"{name}.py").read_text(encoding="utf-8")) for name in names]
