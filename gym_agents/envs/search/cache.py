"""Keeps the index of a corpus on disk, under the hash of the corpus."""

import fcntl
import functools
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest_files
from gym_agents.core.records import stamp_of
from gym_agents.envs.search.corpus import read_corpus
from gym_agents.envs.search.index import StoredIndex, fill, prepare_for_size

_LAYOUT = 1
"""Part of an index's name. Raise it when the tables or the tokenizer change."""


def open_index(corpus: Path) -> StoredIndex:
    """Build the index unless it is there. Of several threads or processes, one builds and the rest wait."""
    path = _cache_folder() / f"{_content_hash(stamp_of(corpus))}-{_LAYOUT}.sqlite"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():
                    _build(corpus, path)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"The index of {corpus} cannot be written in {path.parent}: {error}. "
            "Set GYM_AGENTS_CACHE to a folder with room for it."
        ) from None
    return _shared(stamp_of(path))


def _cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "gym-agents"
    return Path(os.environ.get("GYM_AGENTS_CACHE") or default).expanduser().resolve() / "search"


@functools.lru_cache(64)
def _content_hash(stamp: tuple[Path, int, int]) -> str:
    try:
        return digest_files([stamp[0]])
    except OSError as error:
        raise InputError(f"{stamp[0]} cannot be read: {error.strerror}.") from None


@functools.lru_cache(16)
def _shared(stamp: tuple[Path, int, int]) -> StoredIndex:
    return StoredIndex(stamp[0])


def _build(corpus: Path, path: Path) -> None:
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(partial)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            fill(connection, read_corpus(corpus))
            prepare_for_size(connection)
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
