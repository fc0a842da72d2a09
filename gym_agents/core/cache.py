"""SQLite files that are built once and kept on disk, such as a corpus's index or a shop's catalogue."""

import fcntl
import functools
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest_files
from gym_agents.core.records import stamp_of

Reader = TypeVar("Reader")
Fill = Callable[[sqlite3.Connection], None]


def open_cached(reader: Callable[[Path], Reader], name: str, fill: Fill, what: str) -> Reader:
    """Give the one `reader` of the file `name`, which must differ whenever what `fill` writes does.

    Of several threads or processes, one builds the file and the rest wait. `what` names it in an error.
    """
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "gym-agents")
    path = Path(os.environ.get("GYM_AGENTS_CACHE") or default).expanduser().resolve() / f"{name}.sqlite"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():
                    _build(path, fill)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{what} cannot be written in {path.parent}: {error}. "
            "Set GYM_AGENTS_CACHE to a folder with room for it."
        ) from None
    shared: Reader = _opened(reader, stamp_of(path))
    return shared


def content_hash(path: Path) -> str:
    """Hash a user's file. It is read again only once it has changed."""
    return _hashed(stamp_of(path))


@functools.lru_cache(24)
def _opened(reader: Callable[[Path], Any], stamp: tuple[Path, int, int]) -> Any:
    return reader(stamp[0])


@functools.lru_cache(64)
def _hashed(stamp: tuple[Path, int, int]) -> str:
    if not stamp[0].is_file():
        raise InputError(f"{stamp[0]} is not a file.")
    try:
        return digest_files([stamp[0]])
    except OSError as error:
        raise InputError(f"{stamp[0]} cannot be read: {error.strerror}.") from None


def _build(path: Path, fill: Fill) -> None:
    """The file appears whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(partial)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            fill(connection)
            connection.commit()
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
