"""Runs queries within limits that do not depend on the machine's speed."""

import sqlite3
import time
import weakref
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from gym_agents.core.errors import InfrastructureError, InvalidAction
from gym_agents.envs.sql.expansion import grows_too_large
from gym_agents.envs.sql.guard import Guard, refusal_of

MAX_STATEMENT = 20_000
MAX_RESULT_BYTES = 2**24

_WIDTHS = (2**10, 2**13, 2**16)
"""Limits on the bytes of a value or a sorted row. A wider one leaves fewer steps, which bounds memory."""
_STEPS_BETWEEN_LOOKS = 256
_SLOWEST_STEP_SECONDS = 5e-6
_BYTES_PER_CELL = 16

Cell = int | float | str | bytes | None
Row = tuple[Cell, ...]


class QueryError(InvalidAction):
    """A statement was refused, failed or passed a limit."""


@dataclass(frozen=True, slots=True)
class Result:
    columns: tuple[str, ...]
    rows: list[Row]
    is_cut: bool
    """There are more rows than these."""


class Reader:
    """Read-only access to one database, for any number of episodes and threads."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._idle: list[tuple[sqlite3.Connection, Guard]] = []
        weakref.finalize(self, _close_all, self._idle)

    def run(self, statement: str, max_rows: int, max_steps: int) -> Result:
        if len(statement) > MAX_STATEMENT:
            raise QueryError(f"A statement may have {MAX_STATEMENT:,} characters at most.")
        if refusal := refusal_of(statement):
            raise QueryError(refusal)
        if grows_too_large(statement):
            raise QueryError("The query has too many subqueries built on one another. Use fewer layers.")
        connection, guard = self._borrow()
        try:
            for width in _WIDTHS:
                guard.refusal = None
                try:
                    return _fetch(connection, statement, max_rows, max_steps, width)
                except (sqlite3.Error, ValueError, MemoryError) as error:
                    if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_TOOBIG:
                        raise _explained(error, guard.refusal, max_steps) from None
            raise QueryError(f"A value or a row is larger than the limit of {_WIDTHS[-1]:,} bytes.")
        finally:
            self._idle.append((connection, guard))

    def _borrow(self) -> tuple[sqlite3.Connection, Guard]:
        try:
            return self._idle.pop()
        except IndexError:
            pass
        try:
            connection = self._connect()
            connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
            return connection, Guard(connection)
        except sqlite3.Error as error:
            raise InfrastructureError(f"The database cannot be opened: {error}.") from None


def _close_all(idle: list[tuple[sqlite3.Connection, Guard]]) -> None:
    for connection, guard in idle:
        connection.close()
        guard.close()


def _fetch(
    connection: sqlite3.Connection, statement: str, max_rows: int, max_steps: int, width: int
) -> Result:
    looks_left = max_steps // _STEPS_BETWEEN_LOOKS
    # One step can hide much work, as in instr() of long texts. Only then does processor time end a query.
    deadline = time.thread_time() + 1 + max_steps * _SLOWEST_STEP_SECONDS

    def is_spent() -> bool:
        nonlocal looks_left
        looks_left -= 1
        return looks_left < 0 or time.thread_time() > deadline

    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, width)
    connection.set_progress_handler(is_spent, _STEPS_BETWEEN_LOOKS * _WIDTHS[0] // width)
    with closing(connection.execute(statement)) as cursor:
        columns, rows, size = tuple(each[0] for each in cursor.description or ()), list[Row](), 0
        for row in cursor:
            if len(rows) == max_rows:
                return Result(columns, rows, is_cut=True)
            rows.append(row)
            size += sum(_BYTES_PER_CELL + (len(cell) if type(cell) in (str, bytes) else 0) for cell in row)
            if size > MAX_RESULT_BYTES:
                raise QueryError(f"The result is larger than the limit of {MAX_RESULT_BYTES // 2**20} MB.")
    return Result(columns, rows, is_cut=False)


def _explained(error: Exception, refusal: str | None, max_steps: int) -> Exception:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_INTERRUPT:
        return QueryError(
            f"The query was stopped at the limit of {max_steps:,} steps. "
            "Look for a join with no condition, or a recursion with no end."
        )
    faults = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN)
    if code in (*faults, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_NOTADB) or isinstance(error, MemoryError):
        return InfrastructureError(f"The database cannot be read: {str(error) or 'out of memory'}.")
    if isinstance(error, UnicodeError):
        return QueryError("The statement is not valid Unicode.")
    if "one statement" in str(error):
        return QueryError("Send one statement a turn.")
    return QueryError(refusal or f"SQL error: {str(error)[:300]}")
