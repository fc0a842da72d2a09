"""Moving files. It happens in here, so a link or an archive can reach only what a command could."""

from __future__ import annotations

import errno
import os
import stat
import time

from gym_agents.sandbox.inside.processes import Processes

_VARIABLES = {"PATH": "/usr/bin:/bin:/usr/local/bin"}
# Status 1 means that a file changed while it was read, as by a write that had already begun.
_PACK = """
find . '(' -type f ! -perm -u+r -o -type d ! -perm -u+rx ')' -exec chmod u+rX {} ';'
tar -cSf - --sort=name . || [ $? = 1 ]
"""
_CLEAR = "chmod -R u+rwX . ; find . -mindepth 1 -delete"
_UNPACK = "exec tar -xpf - --no-same-owner --no-overwrite-dir --warning=no-timestamp"
_CHUNK = 1 << 20


def read_file(path: str, max_bytes: int) -> bytes:
    with open(_open_regular(path, os.O_RDONLY), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        content = b"" if size > max_bytes else file.read(min(max_bytes + 1, max(size, _CHUNK)))
    if max(size, len(content)) > max_bytes:
        raise OSError(errno.EFBIG, f"The file has more than {max_bytes} bytes")
    return content


def write_file(path: str, content: bytes) -> None:
    try:
        descriptor = _open_regular(path, os.O_WRONLY | os.O_CREAT)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        descriptor = _open_regular(path, os.O_WRONLY | os.O_CREAT)
    with open(descriptor, "wb") as file:
        # Room is claimed first, so that a full disk leaves the old content as it was.
        if content:
            os.posix_fallocate(descriptor, 0, len(content))
        file.write(content)
        file.truncate()


def _open_regular(path: str, flags: int) -> int:
    """Open without waiting, as one would for ever on a named pipe."""
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o666)
    found = os.fstat(descriptor)
    # To the supervisor, /proc/self is its own memory and descriptors, which no command may have.
    if stat.S_ISREG(found.st_mode) and found.st_dev != os.stat("/proc").st_dev:
        return descriptor
    os.close(descriptor)
    if stat.S_ISDIR(found.st_mode):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    raise OSError(errno.EINVAL, "Not a regular file")


def pack(processes: Processes, max_bytes: int, seconds: float) -> memoryview:
    return _pipe_through(processes, _PACK, b"", max_bytes, seconds)


def unpack(processes: Processes, workdir: str, archive: bytes, seconds: float) -> None:
    os.chmod(workdir, 0o755)
    if os.listdir(workdir):
        _pipe_through(processes, _CLEAR, b"", 0, seconds)
    if archive:
        _pipe_through(processes, _UNPACK, archive, 0, seconds)


def _pipe_through(
    processes: Processes, script: str, given: bytes, max_bytes: int, seconds: float
) -> memoryview:
    """Give a script some bytes and return what it prints, or raise `OSError` with its complaint."""
    (stdin, feed), (printed, stdout), (complaints, stderr) = os.pipe(), os.pipe(), os.pipe()
    pid = processes.start(script, (stdin, stdout, stderr), _VARIABLES)
    for descriptor in (stdin, stdout, stderr):
        os.close(descriptor)
    os.set_blocking(feed, False)
    deadline, unsent, status = time.monotonic() + seconds, memoryview(given), None
    streams = {printed: bytearray(), complaints: bytearray()}
    readers, writers = list(streams), [feed]
    try:
        while readers or status is None:
            if time.monotonic() > deadline:
                raise OSError(errno.ETIMEDOUT, "Moving the work tree took too long")
            ready = processes.wait(readers, writers, deadline)
            if feed in ready:
                unsent = _send_some(feed, unsent)
                if not unsent:
                    os.close(writers.pop())
            for descriptor in set(readers).intersection(ready):
                chunk = os.read(descriptor, _CHUNK)
                streams[descriptor] += chunk
                if not chunk:
                    readers.remove(descriptor)
            del streams[complaints][300:]
            if len(streams[printed]) > max_bytes:
                raise OSError(errno.EFBIG, f"The work tree packs to more than {max_bytes} bytes")
            status = processes.status(pid) if status is None else status
    finally:
        for descriptor in (printed, complaints, *writers):
            os.close(descriptor)
    if status:
        raise OSError(errno.EIO, streams[complaints].decode(errors="replace").strip())
    return memoryview(streams[printed])


def _send_some(pipe: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(pipe, unsent) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:
        return unsent[:0]
