"""Tells the kinds of source apart."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.sheets import SHEET_SUFFIXES
from gym_agents.synthesis.from_db.reading import server
from gym_agents.synthesis.from_db.reading.catalog import Opened
from gym_agents.synthesis.from_db.reading.csv_folder import open_csv
from gym_agents.synthesis.from_db.reading.script import open_script
from gym_agents.synthesis.from_db.reading.sqlite_file import is_sqlite_file, open_sqlite

Location = str | os.PathLike[str]

_KINDS = "a SQLite file, a .sql script, a folder of CSV files or a SQLAlchemy URL"


@contextmanager
def open_source(location: Location) -> Iterator[Opened]:
    try:
        with _opener(location) as opened:
            yield opened
    except OSError as error:
        raise InputError(f"{shown_location(location)} cannot be read: {error.strerror}.") from None


def shown_location(location: Location) -> str:
    """Word a source for messages and files. A password is never part of it."""
    return server.shown_url(server.parse_url(str(location))) if _is_url(location) else str(location)


def source_name(location: Location) -> str:
    if _is_url(location):
        return Path(server.parse_url(str(location)).database or "database").stem
    return Path(os.path.abspath(Path(location).expanduser())).stem  # noqa: PTH100 (a link keeps its own name)


def _is_url(location: Location) -> bool:
    return server.looks_like_url(str(location)) and not os.path.lexists(location)


def _opener(location: Location) -> AbstractContextManager[Opened]:
    if not str(location).strip():
        raise InputError(f"The source is empty. Give {_KINDS}.")
    path = Path(location).expanduser()
    if _is_url(location):
        url = server.parse_url(str(location))
        if url.get_backend_name() != "sqlite":
            return server.open_server(url)
        path = Path(url.database or ":memory:").expanduser()
    if path.is_dir():
        return open_csv(path)
    if not path.is_file():
        raise InputError(f"There is no SQLite file {path}, and no script or folder of that name.")
    if is_sqlite_file(path):
        return open_sqlite(path)
    if path.suffix.lower() in SHEET_SUFFIXES:
        return open_csv(path)
    if path.suffix.lower() in (".sql", ".ddl"):
        return open_script(path)
    raise InputError(f"{path} is not a SQLite database. Give {_KINDS}.")
