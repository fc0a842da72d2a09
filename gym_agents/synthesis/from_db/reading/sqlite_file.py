"""Opens a SQLite file so that it cannot be written to, and leaves nothing beside it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sql

from gym_agents.core.errors import InputError
from gym_agents.synthesis.from_db.reading.catalog import Opened

_HEADER = b"SQLite format 3\x00"


def is_sqlite_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


@contextmanager
def open_sqlite(path: Path) -> Iterator[Opened]:
    # `immutable` leaves no lock or side file, but would miss what a journal beside the file holds.
    has_journal = any(Path(f"{path.resolve()}-{suffix}").exists() for suffix in ("wal", "journal"))
    uri = f"{path.resolve().as_uri()}?mode=ro{'' if has_journal else '&immutable=1'}"
    try:
        database = sqlite3.connect(uri, uri=True, isolation_level=None)
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    with closing(database), reading(database, path) as connection:
        yield Opened(connection)


@contextmanager
def reading(database: sqlite3.Connection, path: Path) -> Iterator[sql.Connection]:
    """Hand a SQLite connection to SQLAlchemy, in one transaction."""
    database.text_factory = _text_or_bytes
    engine = sql.create_engine("sqlite://", creator=lambda: database, poolclass=sql.NullPool)
    try:
        with engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection
    except sql.exc.DBAPIError as error:
        raise InputError(f"{path} cannot be read: {error.orig}.") from None


def _text_or_bytes(raw: bytes) -> str | bytes:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw
