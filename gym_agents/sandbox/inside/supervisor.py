"""Answering the host's requests, one at a time, until the host goes."""

from __future__ import annotations

import errno
import os

from gym_agents.sandbox.inside.files import pack, read_file, unpack, write_file
from gym_agents.sandbox.inside.processes import HOST, Processes
from gym_agents.sandbox.inside.shell import Shell
from gym_agents.sandbox.inside.shield import raise_shield
from gym_agents.sandbox.inside.wire import FAILED, REPLY, REQUEST


class Supervisor:
    """A method for each request. It takes the request's bytes last, and gives flags, a status and bytes."""

    def __init__(
        self, workdir: str, variables: dict[str, str], output_bytes: int, limits: tuple[int, int, int, bool]
    ) -> None:
        os.umask(0o022)
        self._workdir = workdir
        self._processes = Processes(workdir, *limits)
        raise_shield()
        self._shell = Shell(self._processes, {**os.environ, **variables}, output_bytes)
        self.run, self.run_apart = self._shell.run, self._shell.run_apart

    def read(self, path: str, max_bytes: int, _: bytes) -> tuple[int, int, bytes]:
        return 0, 0, read_file(os.path.join(self._workdir, path), max_bytes)

    def write(self, path: str, content: bytes) -> tuple[int, int, bytes]:
        write_file(os.path.join(self._workdir, path), content)
        return 0, 0, b""

    def snapshot(self, max_bytes: int, seconds: float, _: bytes) -> tuple[int, int, memoryview]:
        # A background job could otherwise change the tree, or kill the packer.
        self._processes.freeze()
        try:
            return 0, 0, pack(self._processes, max_bytes, seconds)
        finally:
            self._processes.thaw()

    def restore(self, seconds: float, archive: bytes) -> tuple[int, int, bytes]:
        self._shell.stop()
        self._processes.freeze()
        try:
            unpack(self._processes, self._workdir, archive, seconds)
        finally:
            self._processes.thaw()
        return 0, 0, b""

    def serve(self) -> None:
        """When this ends, the kernel ends every other process of the sandbox."""
        _send(0, 0, b"")
        while True:
            while HOST not in self._processes.wait([HOST], [], float("inf")):
                pass
            _send(*self._answer())

    def _answer(self) -> tuple[int, int, bytes | memoryview]:
        call_size, content_size = REQUEST.unpack(_receive(REQUEST.size))
        name, *arguments = eval(_receive(call_size))
        content = _receive(content_size)
        try:
            reply: tuple[int, int, bytes | memoryview] = getattr(self, name)(*arguments, content)
        except OSError as error:
            return FAILED, error.errno or errno.EIO, str(error.strerror).encode()
        except (ValueError, RecursionError):
            return FAILED, errno.EINVAL, b"Not a possible path"
        return reply


def _receive(size: int) -> bytearray:
    content = bytearray(size)
    unfilled = memoryview(content)
    while unfilled:
        count = os.readv(HOST, [unfilled])
        if not count:
            os._exit(0)
        unfilled = unfilled[count:]
    return content


def _send(flags: int, status: int, content: bytes | memoryview) -> None:
    # A short reply goes in one piece, for speed, and a long one is not copied.
    whole = memoryview(content)
    for unsent in (memoryview(REPLY.pack(flags, status, len(whole)) + whole[:4096]), whole[4096:]):
        while unsent:
            unsent = unsent[os.write(1, unsent) :]
