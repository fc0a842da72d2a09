"""Starting, watching and ending the processes of a sandbox."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # Its wrapper loads slowly.
import os
import resource
import select
import time

HOST = 0
"""The descriptor that requests come from."""
_PATROL_SECONDS = 0.1


class Processes:
    """Every process but the supervisor. As the first process, it inherits and reaps all orphans."""

    def __init__(self, workdir: str, memory: int, count: int | None) -> None:
        if os.getpid() != 1:
            raise SystemExit("The supervisor runs only as the first process of a sandbox.")
        self._workdir, self._memory, self._count = workdir, memory, count
        self._bash = next(filter(os.path.exists, ("/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash")), "")
        if not self._bash:
            raise SystemExit("There is no bash.")
        self._statuses: dict[int, int | None] = {}
        self._next_patrol = 0.0
        self._wakeup, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # The kernel gives a first process only the signals that it handles.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def start(self, script: str, streams: tuple[int, int, int], variables: dict[str, str]) -> int:
        """Run bash on a script, within the limits, at the top of the work tree."""
        try:
            pid = os.fork()
        except OSError:
            self.end_all()
            pid = os.fork()
        if pid == 0:
            try:
                self._become(script, streams, variables)
            except OSError as error:
                os.write(streams[2], f"bash could not start: {error.strerror}\n".encode())
            finally:
                os._exit(126)
        self._statuses[pid] = None
        return pid

    def _become(self, script: str, streams: tuple[int, int, int], variables: dict[str, str]) -> None:
        for target, source in enumerate(streams):
            os.dup2(source, target)
        os.setsid()
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        _lower(resource.RLIMIT_CORE, 0)
        # Not the address space, of which Java, Go and Node reserve far more than they use.
        _lower(resource.RLIMIT_DATA, self._memory)
        if self._count is not None:
            _lower(resource.RLIMIT_NPROC, self._count)
        if not os.access(self._workdir, os.X_OK):
            os.chmod(self._workdir, 0o755)
        os.chdir(self._workdir)
        os.execve(self._bash, [b"bash", b"--norc", b"-c", script.encode()], variables)

    def status(self, pid: int) -> int | None:
        """Give a started process's status as a shell would, once, or `None` while it runs."""
        return None if self._statuses[pid] is None else self._statuses.pop(pid)

    def wait(self, readers: list[int], writers: list[int], deadline: float) -> list[int]:
        """Wait a short while for descriptors, and keep order meanwhile. Exit if the host has gone."""
        pause = max(0.0, min(_PATROL_SECONDS, deadline - time.monotonic()))
        readable, writable, _ = select.select([*readers, HOST, self._wakeup], writers, [], pause)
        if HOST in readable and HOST not in readers:
            os._exit(0)
        if self._wakeup in readable:
            os.read(self._wakeup, 4096)
            self._reap(os.WNOHANG)
        if time.monotonic() >= self._next_patrol:
            self._next_patrol = time.monotonic() + _PATROL_SECONDS
            self._hold_memory()
        return readable + writable

    def end_all(self) -> None:
        """Kill everything at one stroke, so that no fork or new session gets away."""
        _kill(-1)
        self._reap(0)

    def _reap(self, flags: int) -> None:
        while True:
            try:
                pid, code = os.waitpid(-1, flags)
            except ChildProcessError:
                return
            if pid == 0:
                return
            if pid in self._statuses:
                self._statuses[pid] = os.WEXITSTATUS(code) if os.WIFEXITED(code) else 128 + os.WTERMSIG(code)

    def _hold_memory(self) -> None:
        """Kill the largest processes until the rest fit."""
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        sizes = {pid: _bytes_in(pid, "status", (b"RssAnon:", b"RssShmem:")) for pid in pids}
        if sum(sizes.values()) <= self._memory:
            return
        # Slower to read, but a page that forks share is counted once.
        sizes = {pid: _bytes_in(pid, "smaps_rollup", (b"Pss:",)) or sizes[pid] for pid in pids}
        while sum(sizes.values()) > self._memory:
            largest = max(sizes, key=sizes.__getitem__)
            _kill(largest)
            del sizes[largest]


def _lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (limit, limit))


def _kill(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except ProcessLookupError:
        return


def _bytes_in(pid: int, table: str, rows: tuple[bytes, ...]) -> int:
    try:
        with open(f"/proc/{pid}/{table}", "rb") as lines:
            return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(rows))
    except OSError:
        return 0
