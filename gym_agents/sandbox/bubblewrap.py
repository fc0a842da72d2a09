"""The bubblewrap back end: Linux namespaces over the host's own system, with no daemon."""

import functools
import os
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.sandbox.layout import HOST_NAME, MEGABYTE, NOBODY, SHARED_MEMORY_MB, SYSTEM_PATH, binds
from gym_agents.sandbox.protocol import Blueprint
from gym_agents.sandbox.supervised import START, Supervised

_INSTALL = "On Debian or Ubuntu, run: sudo apt install bubblewrap python3. Or use sandbox=docker."
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--as-pid-1", "--clearenv", "--setenv", "PATH", SYSTEM_PATH),
    *("--uid", str(NOBODY), "--gid", str(NOBODY), "--hostname", HOST_NAME, "--chdir", "/"),
)
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64")
# The rest of /etc describes the host, and may hold its secrets.
_SETTINGS = ("alternatives", "ld.so.cache", "mime.types", "protocols", "services", "python3*", "java-*")
_OWN_FILES = {
    "/etc/passwd": f"nobody:x:{NOBODY}:{NOBODY}::/tmp:/bin/bash\n",
    "/etc/group": f"nogroup:x:{NOBODY}:\n",
    "/etc/hosts": f"127.0.0.1 localhost {HOST_NAME}\n::1 localhost\n",
}


def require_bubblewrap() -> None:
    if sys.platform != "linux":
        raise InputError("bubblewrap runs only on Linux. Use sandbox=docker.")
    _try_once(_program("bwrap"))


def open_bubblewrap(blueprint: Blueprint) -> Supervised:
    if blueprint.image is not None:
        raise InputError(f"bubblewrap cannot run the image {blueprint.image}. Use sandbox=docker.")
    with ExitStack() as stack:
        own_files = {path: _pipe_with(text, stack) for path, text in _OWN_FILES.items()}
        link = _Link(_command(blueprint, own_files), list(own_files.values()))
    return Supervised(link, blueprint, limit_processes=True)


@functools.cache
def _try_once(bwrap: str) -> None:
    try:
        open_bubblewrap(Blueprint()).close()
    except InfrastructureError as error:
        raise InputError(
            f"{bwrap} does not work here. {error}\nIt must be version 0.8 or later, the system must allow "
            f"user namespaces, and /usr must hold bash and python3. {_INSTALL}"
        ) from error


def _program(name: str, path: str | None = None) -> str:
    found = shutil.which(name, path=path)
    if found is None:
        raise InputError(f"The bubblewrap sandbox needs the program {name}. {_INSTALL}")
    return found


def _pipe_with(text: str, stack: ExitStack) -> int:
    reader, writer = os.pipe()
    stack.callback(os.close, reader)
    os.write(writer, text.encode())
    os.close(writer)
    return reader


def _command(blueprint: Blueprint, own_files: dict[str, int]) -> list[str]:
    bwrap, shown = _program("bwrap"), {place: str(path) for place, path in binds(blueprint).items()}
    command: list[str] = []
    if os.geteuid() == 0:
        command, shown = _leave_root(bwrap, shown)
    command += [bwrap, *_ISOLATION, *_system(), "--proc", "/proc", "--dev", "/dev"]
    disk = blueprint.limits.disk_mb
    for place, size in (("/dev/shm", SHARED_MEMORY_MB), ("/tmp", disk), (blueprint.workdir, disk)):
        command += ["--size", str(size * MEGABYTE), "--tmpfs", place]
    for place, descriptor in own_files.items():
        command += ["--ro-bind-data", str(descriptor), place]
    for place, source in shown.items():
        command += ["--ro-bind", source, place]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--", *START]


def _leave_root(bwrap: str, shown: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    """Give the start of a command that becomes `nobody`, since root ignores the process limit.

    That user may not reach the folders to show, so an outer bubblewrap first binds them where it can.
    """
    command = [_program("setpriv", SYSTEM_PATH), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    if not shown:
        return command, {}
    staged = {place: f"/dev/shm/{number}" for number, place in enumerate(shown)}
    outer = [bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/dev/shm"]
    for place, source in shown.items():
        outer += ["--ro-bind", source, staged[place]]
    return [*outer, "--", *command], staged


@functools.cache
def _system() -> tuple[str, ...]:
    arguments: list[str] = []
    for path in (Path("/", name) for name in _SYSTEM):
        if path.is_symlink():
            arguments += ["--symlink", str(path.readlink()), str(path)]
        elif path.is_dir():
            arguments += ["--ro-bind", str(path), str(path)]
    for path in (found for pattern in _SETTINGS for found in sorted(Path("/etc").glob(pattern))):
        arguments += ["--ro-bind-try", str(path), str(path)]
    return tuple(arguments)


class _Link:
    """A socket to a bubblewrap process."""

    def __init__(self, command: list[str], descriptors: list[int]) -> None:
        self._socket, far_end = socket.socketpair()
        started: Future[subprocess.Popen[bytes]] = Future()

        # bubblewrap dies with the thread that started it, so that thread does nothing else and outlives it.
        def keep() -> None:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=far_end.fileno(),
                    stdout=far_end.fileno(),
                    stderr=subprocess.PIPE,
                    pass_fds=descriptors,
                    env={},
                    cwd="/",
                    start_new_session=True,
                )
            except Exception as error:
                started.set_exception(InfrastructureError(f"The sandbox did not start: {error}"))
            else:
                started.set_result(process)
                process.wait()

        self._keeper = threading.Thread(target=keep, name="sandbox", daemon=True)
        with far_end:
            self._keeper.start()
            self._process = started.result()

    def send(self, content: bytes, seconds: float) -> None:
        self._socket.settimeout(seconds)
        self._socket.sendall(content)

    def receive(self, seconds: float) -> bytes:
        self._socket.settimeout(seconds)
        return self._socket.recv(1 << 17)

    def end(self) -> str:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        if threading.current_thread() is not self._keeper:
            self._keeper.join(10)
        self._process.kill()
        self._socket.close()
        assert self._process.stderr is not None
        with self._process.stderr as complaints:
            os.set_blocking(complaints.fileno(), False)
            return (complaints.read(4096) or b"").decode(errors="replace").strip()
