"""Measuring what the commands use, for the limits that the kernel does not hold them to."""

from __future__ import annotations

import os


def over_memory(limit: int) -> list[int]:
    """Give the largest processes, without which the rest would fit."""
    sizes = {pid: _sum_of(pid, "status", (b"RssAnon:", b"RssShmem:")) for pid in _commands()}
    if 1024 * sum(sizes.values()) <= limit:
        return []
    # Slower to read, but a page that forks share is counted once.
    sizes = {pid: _sum_of(pid, "smaps_rollup", (b"Pss:",)) or size for pid, size in sizes.items()}
    largest = []
    while 1024 * sum(sizes.values()) > limit:
        largest.append(max(sizes, key=sizes.__getitem__))
        del sizes[largest[-1]]
    return largest


def threads() -> int:
    return sum(_sum_of(pid, "status", (b"Threads:",)) for pid in _commands())


def files(workdir: str) -> list[int]:
    """Count the entries of each writable file system. An empty file takes memory, but none of its size."""
    return [found.f_files - found.f_ffree for found in map(os.statvfs, (workdir, "/tmp", "/dev/shm"))]


def _commands() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]


def _sum_of(pid: int, table: str, rows: tuple[bytes, ...]) -> int:
    try:
        with open(f"/proc/{pid}/{table}", "rb") as lines:
            return sum(int(line.split()[1]) for line in lines if line.startswith(rows))
    except OSError:
        return 0
