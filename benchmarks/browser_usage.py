"""What a process and all its descendants use, read from Linux's /proc."""

from collections.abc import Iterator
from pathlib import Path


def family(root: int) -> list[int]:
    """List a process and its descendants."""
    children: dict[int, list[int]] = {}
    for pid, fields in _statuses():
        children.setdefault(int(fields[1]), []).append(pid)
    found = [root]
    for pid in found:
        found += children.get(pid, [])
    return found


def running(pids: list[int]) -> list[int]:
    """Keep those that have not ended, whoever their parent is now."""
    return [pid for pid, fields in _statuses() if pid in pids and fields[0] != "Z"]


def megabytes(pids: list[int]) -> float:
    """Add up anonymous memory, in which a page that several processes share is counted once."""
    lines = (line for pid in pids for line in _read(Path(f"/proc/{pid}/smaps_rollup")).splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss_Anon:")) / 1024


def _statuses() -> Iterator[tuple[int, list[str]]]:
    for path in Path("/proc").glob("[0-9]*"):
        if text := _read(path / "stat"):
            yield int(path.name), text.rpartition(")")[2].split()


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
