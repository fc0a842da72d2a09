"""Confines a connection to reading, and takes away the clock and chance."""

import functools
import re
import sqlite3
from typing import Any

TODAY = "2026-01-01"
ONLY_READS = "The database is read-only: a statement must be one SELECT, which may begin with WITH."

_NO_PRAGMAS = "PRAGMA is not allowed. The schema is shown with the question, and is in sqlite_master."
_NO_FILES = "Other databases cannot be attached, and no file can be read or written."
_REFUSALS = {"pragma": _NO_PRAGMAS, "attach": _NO_FILES, "detach": _NO_FILES, "vacuum": _NO_FILES}
_FIRST_WORD = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*+([A-Za-z]*)", re.DOTALL)
_UNREPEATABLE = {"random", "randomblob", "changes", "total_changes", "last_insert_rowid"}
_LOADING = {"load_extension", "fts3_tokenizer", "fts5", "sqlite_log", "optimize", "rtreecheck"}
_DATE_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff")
_NOW = ("now", "subsec", "subsecond")
_HUGE_FIELD = re.compile(r"%[-+ #!,0-9.]*(\*|[0-9]{4})")
_MAX_COLUMNS = 500
_MAX_PATTERN = 200


def refusal_of(statement: str) -> str | None:
    """Word the refusal of a statement that is no query. The authorizer is what enforces it."""
    found = _FIRST_WORD.match(statement)
    word = found[1].lower() if found else ""
    return None if word in ("select", "with", "values") else _REFUSALS.get(word, ONLY_READS)


class Guard:
    """Set on a connection for good. `refusal` says why the last statement was stopped."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.refusal: str | None = None
        # Replacing a built-in function hides it, so the replacements call it on another connection.
        self._plain = sqlite3.connect(":memory:", check_same_thread=False)
        for name in _DATE_FUNCTIONS:
            connection.create_function(name, -1, functools.partial(self._date, name), deterministic=True)
        for name in ("printf", "format"):
            connection.create_function(name, -1, self._printf, deterministic=True)
        for name in ("trim", "ltrim", "rtrim"):
            connection.create_function(name, 2, functools.partial(self._trim, name), deterministic=True)
        for name, value in (("date", TODAY), ("time", "00:00:00"), ("timestamp", f"{TODAY} 00:00:00")):
            connection.create_function(f"current_{name}", 0, functools.partial(str, value))
        # The schema is read now, so that no query is charged for it. Large sorts go to disk, not memory.
        connection.executescript(
            "PRAGMA query_only = ON; PRAGMA temp_store = FILE; SELECT count(*) FROM sqlite_master;"
        )
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, _MAX_COLUMNS)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, _MAX_PATTERN)
        connection.set_authorizer(self._authorize)

    def close(self) -> None:
        self._plain.close()

    def _authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        refusal = None
        if action == sqlite3.SQLITE_FUNCTION:
            if second in _UNREPEATABLE:
                refusal = f"{second}() is not allowed, since a query must give the same rows every time."
            elif second in _LOADING:
                refusal = f"{second}() is not allowed: no code can be loaded or changed."
        elif action == sqlite3.SQLITE_READ:
            if (first or "").lower() in ("dbstat", "sqlite_stmt", "sqlite_dbpage"):
                refusal = f"{first} is not part of the database."
        elif action == sqlite3.SQLITE_PRAGMA:
            refusal = _NO_PRAGMAS
        elif action == sqlite3.SQLITE_UPDATE and first == "sqlite_master":
            # SQLite asks this when json_each is first used, and itself refuses a real update.
            return sqlite3.SQLITE_IGNORE
        elif action not in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            refusal = ONLY_READS
        self.refusal = self.refusal or refusal
        return sqlite3.SQLITE_DENY if refusal else sqlite3.SQLITE_OK

    def _date(self, name: str, *arguments: Any) -> Any:
        first = 1 if name == "strftime" else 0
        values = list(arguments[:first])
        for place, value in enumerate(arguments[first:] or ["now"]):
            word = _as_read(value).lower()
            if place == 0 or name == "timediff":
                values.append(TODAY if word in _NOW else value)
            elif word not in ("localtime", "utc"):
                values.append(value)
        return self._call(name, values)

    def _printf(self, *arguments: Any) -> Any:
        if arguments and _HUGE_FIELD.search(_as_read(arguments[0]).replace("%%", "_")):
            self.refusal = "A width or precision in printf() must be a number below 1,000."
            raise ValueError(self.refusal)
        return self._call("printf", list(arguments))

    def _trim(self, name: str, text: Any, characters: Any) -> Any:
        """It costs the product of the two lengths, in one step that nothing can interrupt."""
        if len(_as_read(characters)) > _MAX_PATTERN:
            self.refusal = f"{name}() may remove {_MAX_PATTERN} different characters at most."
            raise ValueError(self.refusal)
        return self._call(name, [text, characters])

    def _call(self, name: str, values: list[Any]) -> Any:
        return self._plain.execute(f"SELECT {name}({', '.join('?' * len(values))})", values).fetchone()[0]


def _as_read(value: object) -> str:
    """SQLite reads a blob as text, and text as far as its first NUL."""
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).partition("\x00")[0]
