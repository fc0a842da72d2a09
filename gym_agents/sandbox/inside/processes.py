"""Starting, watching and ending the processes of a sandbox."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # Its wrapper loads slowly.
import os
import resource
import select
import time

from gym_agents.sandbox.inside.usage import files, over_memory, threads

HOST = 0
"""The descriptor that requests come from."""
_PATROL_SECONDS = 0.1
_ROOM_TO_START = 4
"""The supervisor, a new bash, and two programs of its own."""


class Processes:
    """Every process but the supervisor. As the first process, it inherits and reaps all orphans."""

    def __init__(self, workdir: str, memory: int, count: int, most_files: int, limit_by_user: bool) -> None:
        if os.getpid() != 1:
            raise SystemExit("The supervisor runs only as the first process of a sandbox.")
        self._workdir, self._memory, self._count = workdir, memory, count
        self._most_files, self._limit_by_user = most_files, limit_by_user
        self._bash = next(filter(os.path.exists, ("/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash")), "")
        if not self._bash:
            raise SystemExit("There is no bash.")
        self._statuses: dict[int, int | None] = {}
        self._next_patrol, self._files = 0.0, files(workdir)
        # Opened now, since the shield shuts even us out of it.
        self._kill_rank = os.open("/proc/self/oom_score_adj", os.O_RDWR)
        self._own_rank = os.read(self._kill_rank, 16)
        self._wakeup, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # The kernel gives a first process only the signals that it handles.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def start(self, script: str, streams: tuple[int, int, int], variables: dict[str, str]) -> int:
        """Run bash on a script, within the limits, at the top of the work tree."""
        if threads() + _ROOM_TO_START > self._count:
            self.end_all()
        self._files = files(self._workdir)
        # The child inherits this, so a kernel that is out of memory kills commands before it kills us.
        os.write(self._kill_rank, b"1000")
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
        os.write(self._kill_rank, self._own_rank)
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
        if self._limit_by_user:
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
            self._patrol()
        return readable + writable

    def end_all(self) -> None:
        """Kill everything at one stroke, so that no fork or new session gets away."""
        _kill(-1)
        self._reap(0)

    def freeze(self) -> None:
        """Stop every process until `thaw`. What starts meanwhile is ours, and is not patrolled."""
        _kill(-1, signal.SIGSTOP)
        self._next_patrol = float("inf")

    def thaw(self) -> None:
        _kill(-1, signal.SIGCONT)
        self._next_patrol = 0.0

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

    def _patrol(self) -> None:
        for pid in over_memory(self._memory):
            _kill(pid)
        before, self._files = self._files, files(self._workdir)
        # Only growth counts, so that a command can still remove the files.
        if any(now > max(earlier, self._most_files) for earlier, now in zip(before, self._files)):
            self.end_all()
            self._files = files(self._workdir)


def _lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (limit, limit))


def _kill(pid: int, how: int = signal.SIGKILL) -> None:
    try:
        os.kill(pid, how)
    except ProcessLookupError:
        return
