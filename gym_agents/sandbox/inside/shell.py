"""Running commands, in the held shell or apart from it."""

from __future__ import annotations

import _socket
import os
import time

from gym_agents.sandbox.inside.processes import Processes
from gym_agents.sandbox.inside.wire import CUT, RESTARTED, TIMED_OUT

# Commands come in and statuses go back on a socket, never in the output. A command's children do not
# inherit it, and unlike a pipe it cannot be opened again through /proc. The inner loop catches a stray
# `break`, and the redirections undo an `exec >file`. On one line, so that errors count from line 1.
_LOOP = (
    "while { IFS= builtin read -r -d '' __ticket && IFS= builtin read -r -d '' __command; } 2>/dev/null; do "
    'for _ in 1; do builtin eval -- "$__command" </dev/null >&2 2>&1; done; '
    '{ builtin printf "%s %d\\n" "$__ticket" "$?" >&0; } 2>/dev/null; done'
)
_CHUNK = 1 << 20


class Output:
    """The start and the end of a stream, in bounded memory."""

    def __init__(self, limit: int) -> None:
        self._head_size, self._tail_size = limit // 2, limit - limit // 2
        self._head, self._tail, self._total = b"", b"", 0

    def take(self, pipe: int) -> bool:
        """Keep what the pipe holds now, and say whether it is still open."""
        try:
            chunk = os.read(pipe, _CHUNK)
        except BlockingIOError:
            return True
        self._total += len(chunk)
        room = self._head_size - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-self._tail_size :]
        return bool(chunk)

    def reply(self, flags: int, status: int) -> tuple[int, int, bytes]:
        lost = self._total - len(self._head) - len(self._tail)
        gap = b"\n[... %d bytes left out ...]\n" % lost if lost else b""
        return flags | (CUT if lost else 0), status, self._head + gap + self._tail


class Shell:
    """One bash, started at the first command and again after it is lost."""

    def __init__(self, processes: Processes, variables: dict[str, str], output_bytes: int) -> None:
        self._processes, self._variables, self._output_bytes = processes, variables, output_bytes
        self._pid = self._line = self._pipe = 0

    def run(self, seconds: float, command: bytes) -> tuple[int, int, bytes]:
        flags = self._notice_loss()
        if not self._pid:
            self._start()
        deadline, output = time.monotonic() + seconds, Output(self._output_bytes)
        ticket = os.urandom(8).hex().encode()
        unsent, heard = memoryview(ticket + b"\0" + command + b"\0"), b""
        readers = [self._pipe, self._line]
        while time.monotonic() < deadline:
            try:
                if unsent:
                    unsent = unsent[os.write(self._line, unsent) :]
            except BlockingIOError:
                pass
            except ConnectionError:
                unsent = unsent[:0]
            ready = self._processes.wait(readers, [self._line] if unsent else [], deadline)
            if self._pipe in ready and not output.take(self._pipe):
                readers.remove(self._pipe)
            if self._line in ready and self._line in readers:
                heard = self._listen(heard, readers)
            status = _status_for(ticket, heard)
            if status is not None:
                output.take(self._pipe)
                return output.reply(flags, status)
            status = self._processes.status(self._pid)
            if status is not None:
                self._pid = -1
                self.stop(output)
                return output.reply(RESTARTED, status)
        self.stop(output)
        return output.reply(RESTARTED | TIMED_OUT, 0)

    def run_apart(self, seconds: float, command: bytes) -> tuple[int, int, bytes]:
        deadline, output = time.monotonic() + seconds, Output(self._output_bytes)
        pipe, writer = _output_pipe()
        nothing = os.open(os.devnull, os.O_RDONLY)
        try:
            pid = self._processes.start(command.decode(), (nothing, writer, writer), self._variables)
            status = None
            while status is None and time.monotonic() < deadline:
                if pipe in self._processes.wait([pipe], [], deadline):
                    output.take(pipe)
                status = self._processes.status(pid)
            flags = 0
            if status is None:
                flags = TIMED_OUT | (RESTARTED if self._pid else 0)
                self.stop()
                self._processes.status(pid)
            output.take(pipe)
            return output.reply(flags, status or 0)
        finally:
            for descriptor in (pipe, writer, nothing):
                os.close(descriptor)

    def stop(self, last_words: Output | None = None) -> None:
        """End the shell and every other process."""
        self._processes.end_all()
        if self._pid > 0:
            self._processes.status(self._pid)
        if self._pid:
            if last_words:
                last_words.take(self._pipe)
            os.close(self._line)
            os.close(self._pipe)
        self._pid = 0

    def _notice_loss(self) -> int:
        if not self._pid or self._processes.status(self._pid) is None:
            return 0
        self._pid = -1
        self.stop()
        return RESTARTED

    def _start(self) -> None:
        self._line, far_end = (end.detach() for end in _socket.socketpair())
        os.set_blocking(self._line, False)
        self._pipe, writer = _output_pipe()
        self._pid = self._processes.start(_LOOP, (far_end, writer, writer), self._variables)
        os.close(far_end)
        os.close(writer)

    def _listen(self, heard: bytes, readers: list[int]) -> bytes:
        try:
            chunk = os.read(self._line, 4096)
        except BlockingIOError:
            return heard
        except ConnectionError:
            chunk = b""
        if not chunk:
            readers.remove(self._line)
        return heard[-64:] + chunk


def _output_pipe() -> tuple[int, int]:
    pipe, writer = os.pipe()
    os.set_blocking(pipe, False)
    return pipe, writer


def _status_for(ticket: bytes, heard: bytes) -> int | None:
    digits, ended, _ = heard.partition(ticket + b" ")[2].partition(b"\n")
    return int(digits) if ended and digits.isdigit() and len(digits) <= 3 else None
