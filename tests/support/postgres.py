"""A private PostgreSQL server on loopback, in a temporary folder."""

import importlib.util
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import sqlalchemy as sql

PASSWORD = "tr0ub4dor-staple"


@dataclass(frozen=True)
class Postgres:
    programs: Path
    port: int

    def url(self, database, user="gym", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def engine(self, database):
        return sql.create_engine(self.url(database), poolclass=sql.NullPool, isolation_level="AUTOCOMMIT")

    def create(self, database, script="SELECT 1"):
        for name, text in (("postgres", f"CREATE DATABASE {database}"), (database, script)):
            with self.engine(name).connect() as connection:
                connection.connection.execute(text)
        return self.url(database)

    def dump(self, database, path, *options):
        subprocess.run([self.programs / "pg_dump", *options, "-f", path, self.url(database)], check=True)
        return path


def find_programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if found and importlib.util.find_spec("psycopg"):
        return found[-1].parent
    reason = (
        'no psycopg: pip install ".[postgres]"' if found else "no PostgreSQL server: apt install postgresql"
    )
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@contextmanager
def running_postgres():
    programs = find_programs()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        run("initdb", "-U", "gym", "--pwfile=password", "-A", "scram-sha-256", "-EUTF8", "--no-locale", "-N")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            yield Postgres(programs, port)
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")
