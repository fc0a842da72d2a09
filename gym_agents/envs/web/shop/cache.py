"""Keeps each built catalogue on disk, under the hash of all that it was made from."""

import fcntl
import functools
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest
from gym_agents.core.records import stamp_of
from gym_agents.envs.web.shop.catalog import Catalog, CatalogWriter

_LAYOUT = 1
"""Part of a file's name. Raise it when the tables, the terms, or how products are made or read change."""


def open_catalog(source: object, fill: Callable[[CatalogWriter], None]) -> Catalog:
    """`source` is plain data that fixes what `fill` writes. Of several processes, only one builds."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "gym-agents")
    folder = Path(os.environ.get("GYM_AGENTS_CACHE") or home, "shop").expanduser().resolve()
    path = folder / f"{digest(source)}-{_LAYOUT}.sqlite"
    if not path.exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _build_once(path, fill)
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"The catalogue cannot be written in {folder}: {error}. "
                "Set GYM_AGENTS_CACHE to a folder with room for it."
            ) from None
    return _opened(stamp_of(path))


@functools.lru_cache(8)
def _opened(stamp: tuple[Path, int, int]) -> Catalog:
    return Catalog(stamp[0])


def _build_once(path: Path, fill: Callable[[CatalogWriter], None]) -> None:
    draft = path.with_suffix(".partial")
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if path.exists():
            return
        try:
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as connection:
                connection.execute("PRAGMA journal_mode = OFF")
                writer = CatalogWriter(connection)
                fill(writer)
                writer.finish()
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
