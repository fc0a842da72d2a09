"""A database that questions are asked about, from a file, a script or a folder of CSV files."""

import functools
import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest_files
from gym_agents.core.records import stamp_of
from gym_agents.envs.sql.catalog import describe, read_tables
from gym_agents.envs.sql.reader import Reader
from gym_agents.envs.sql.thinning import thinned_images
from gym_agents.synthesis.from_db.reading.opening import open_source
from gym_agents.synthesis.from_db.reading.sqlite_file import is_sqlite_file
from gym_agents.worlds.schema import require_sqlite

MAX_COPIED_MB = 32

_BASE_STEPS = 2_000_000
_STEPS_PER_BYTE = 2
# A cached statement would carry its count of steps over from its last run.
_SETTINGS: dict[str, Any] = {"check_same_thread": False, "cached_statements": 0, "isolation_level": None}


class Database:
    """Shared by all episodes. One too large to copy is read where it lies, and has no thinned copies."""

    def __init__(self, source: bytes | Path) -> None:
        require_sqlite()
        image = source if isinstance(source, bytes) else None
        self.connect = _on_disk(source) if isinstance(source, Path) else _in_memory(source)
        with closing(self.connect()) as connection:
            self.tables = read_tables(connection)
            [[size]] = connection.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            )
        self.schema = describe(self.tables)
        self.max_steps: int = _BASE_STEPS + round(_STEPS_PER_BYTE * size, -6)
        self.reader = Reader(self.connect)
        is_copied = image is not None and size <= MAX_COPIED_MB * 2**20
        images = thinned_images(image, self.tables) if image and is_copied else ()
        self.thinned = [Reader(_in_memory(each)) for each in images]
        self.fingerprint = (
            digest_files([source]) if isinstance(source, Path) else hashlib.sha256(source).hexdigest()
        )


def open_database(location: Path) -> Database:
    if ":/" in str(location) and not location.exists():
        raise InputError("database must be a SQLite file, a .sql script or a folder of CSV files, not a URL.")
    files = sorted(location.iterdir()) if location.is_dir() else [location, *_journals(location)]
    return _open(location, tuple(stamp_of(path) for path in files))


@functools.lru_cache(256)
def _open(location: Path, _stamps: object) -> Database:
    try:
        database = Database(_source(location))
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"{location} cannot be read: {error}.") from None
    if not database.tables:
        raise InputError(f"{location} has no tables.")
    return database


def _source(location: Path) -> bytes | Path:
    if location.is_file() and location.stat().st_size > MAX_COPIED_MB * 2**20 and is_sqlite_file(location):
        return location.resolve()
    with open_source(location) as opened:
        connection: Any = opened.connection.connection.driver_connection
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            raise InputError(f"{location} has no tables.")
        image: bytes = connection.serialize()
    # These two bytes say that there is a write-ahead log, which a database in memory cannot have.
    return image[:18] + b"\x01\x01" + image[20:]


def _journals(path: Path) -> list[Path]:
    return [side for suffix in ("wal", "journal") if (side := Path(f"{path.resolve()}-{suffix}")).exists()]


def _on_disk(path: Path) -> Callable[[], sqlite3.Connection]:
    uri = f"{path.as_uri()}?mode=ro{'' if _journals(path) else '&immutable=1'}"
    return lambda: sqlite3.connect(uri, uri=True, **_SETTINGS)


def _in_memory(image: bytes) -> Callable[[], sqlite3.Connection]:
    def connect() -> sqlite3.Connection:
        connection: sqlite3.Connection = sqlite3.connect(":memory:", **_SETTINGS)
        connection.deserialize(image)
        return connection

    return connect
