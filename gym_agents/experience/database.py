"""The lesson store's file format."""

import sqlite3
from pathlib import Path

from gym_agents.core.errors import InputError

STORE_FORMAT = 1

_APPLICATION = int.from_bytes(b"GyAg")
_WAIT_SECONDS = 120
_SCHEMA = (
    """CREATE TABLE lessons (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, text TEXT NOT NULL, situation TEXT NOT NULL, split TEXT NOT NULL,
        digest TEXT UNIQUE, uses INTEGER NOT NULL DEFAULT 0, earned REAL NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE uses (
        lesson INTEGER NOT NULL, episode TEXT NOT NULL, reward REAL NOT NULL, PRIMARY KEY (lesson, episode)
    ) WITHOUT ROWID""",
    """CREATE TRIGGER count_use AFTER INSERT ON uses BEGIN
        UPDATE lessons SET uses = uses + 1, earned = earned + new.reward WHERE id = new.lesson;
    END""",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {STORE_FORMAT}",
)


def connect(path: Path, *, read_only: bool) -> sqlite3.Connection:
    """Open a store, or make one. Any other file is refused untouched.

    The journal is SQLite's default, so the store is one file, and also works on a shared disk.
    """
    if read_only and not path.is_file():
        raise InputError(f"There is no lesson store {path}.")
    database = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(
            path, timeout=_WAIT_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False
        )
        # Unlike a read-only connection, this one can still roll back what a killed writer left.
        database.execute(f"PRAGMA query_only = {read_only}")
        with database:
            database.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")
            if not read_only and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
            _require_store(database, path)
    except (sqlite3.Error, OSError, InputError) as error:
        if database:
            database.close()
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} cannot be opened as a lesson store: {error}.") from None
    return database


def _require_store(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{path} is a database, but not a lesson store.")
    [version] = database.execute("PRAGMA user_version").fetchone()
    if version > STORE_FORMAT:
        raise InputError(
            f"{path} has format {version}, and this version reads up to {STORE_FORMAT}. Upgrade gym-agents."
        )
