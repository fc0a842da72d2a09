"""Opens a database server in a read-only transaction. No message holds the password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sql

from gym_agents.core.errors import InputError, require_extra
from gym_agents.synthesis.from_db.reading.catalog import Opened

_CONNECT_SECONDS = 10
_READ_ONLY = {
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        # The same rows must give the same text, in the same order, on every run.
        "SET LOCAL TIME ZONE 'UTC'",
        "SET LOCAL datestyle = 'ISO'",
        "SET LOCAL synchronize_seqscans = off",
        "SET LOCAL max_parallel_workers_per_gather = 0",
        "SET LOCAL lock_timeout = '30s'",
        # With no schema on the path, every reference names its target's.
        "SET LOCAL search_path = pg_catalog",
    ),
    "mysql": ("START TRANSACTION READ ONLY",),
    "mariadb": ("START TRANSACTION READ ONLY",),
}
_PACKAGES = {"MySQLdb": "mysqlclient", "psycopg2": "psycopg2-binary", "mysql": "mysql-connector-python"}
_SECRET_OPTION = re.compile("pass|pwd|secret|token", re.IGNORECASE)


def looks_like_url(text: str) -> bool:
    """A mistyped URL counts too, so that it is never quoted as the name of a missing file."""
    return bool(re.search(r"^\s*[\w+:]{2,}:/|:.*@|password\s*=", text, re.IGNORECASE))


def parse_url(text: str) -> sql.URL:
    try:
        url = sql.make_url(re.sub(r"^postgres(?=[:+])", "postgresql", text.strip()))
    except (sql.exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() == "sqlite":
        return url
    # A bare @ in the password would put the rest of it in the host's or the database's name.
    if url is None or (url.password and text.count("@") > 1 + (url.username or "").count("@")):
        raise InputError(
            "The source is not a valid URL. Write it as postgresql://user:password@host:5432/database, "
            "with %40 for an @ in the password."
        )
    return url


def shown_url(url: sql.URL) -> str:
    """Leave out the password, and the options, which may hold one."""
    return str(sql.URL.create(url.drivername, url.username, None, url.host, url.port, url.database))


@contextmanager
def open_server(url: sql.URL) -> Iterator[Opened]:
    backend = url.get_backend_name()
    if backend not in _READ_ONLY:
        raise InputError(
            f"A {backend} database cannot be opened read-only. Give a URL of {', '.join(_READ_ONLY)} or "
            "sqlite, or export the tables as CSV files."
        )
    try:
        with _engine(url).connect() as connection:
            for statement in _READ_ONLY[backend]:
                connection.exec_driver_sql(statement)
            yield Opened(connection, "postgres" if backend == "postgresql" else "mysql")
    except sql.exc.SQLAlchemyError as error:
        raise _failure(url, getattr(error, "orig", error)) from None


def _engine(url: sql.URL) -> sql.Engine:
    try:
        if url.get_dialect().is_async:
            raise InputError(f"{url.drivername} is an async driver. Use {url.get_backend_name()}:// instead.")
        if url.get_driver_name() == "psycopg":
            require_extra("postgres", "psycopg")
        if "connect_timeout" not in url.query and url.get_driver_name() != "pg8000":
            url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})
        return sql.create_engine(url, poolclass=sql.NullPool)
    except ImportError as error:
        module = error.name or url.get_driver_name()
        raise InputError(f"This needs {module}. Run: pip install {_PACKAGES.get(module, module)}") from None


def _failure(url: sql.URL, error: object) -> InputError:
    cause = str(error)
    options = (values for name, values in url.normalized_query.items() if _SECRET_OPTION.search(name))
    for secret in filter(None, (url.password, *(value for values in options for value in values))):
        cause = cause.replace(secret, "***")
    return InputError(f"{shown_url(url)} cannot be read: {cause.strip().partition(chr(10))[0]}")
