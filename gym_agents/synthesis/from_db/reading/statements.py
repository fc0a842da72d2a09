"""Cuts a SQL script into statements, each with its line, and tells which database it was written for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_FLAGS = re.IGNORECASE | re.DOTALL | re.MULTILINE
_COMMENT = r"--[^\n]*|/\*.*?\*/"
_PLAIN_TEXT = r"'[^']*+'"
_ESCAPED_TEXT = r"'(?:[^'\\]++|\\.)*+'"
_QUOTED = {
    "sqlite": rf'{_PLAIN_TEXT}|"[^"]*+"|`[^`]*+`|\[[^\]]*+\]',
    "postgres": rf'\bE{_ESCAPED_TEXT}|{_PLAIN_TEXT}|"[^"]*+"|(?P<tag>\$[a-z_]*\$).*?(?P=tag)',
    "mysql": rf'{_ESCAPED_TEXT}|"(?:[^"\\]++|\\.)*+"|`[^`]*+`|#[^\n]*',
}
_OPENING = {"sqlite": r"/\*|['\"`\[]", "postgres": r"/\*|['\"]|\$[a-z_]*\$", "mysql": r"/\*|['\"`]"}
_BETWEEN = {"sqlite": "", "postgres": r"|^\\[^\n]*", "mysql": r"|#[^\n]*"}
_SIGNS = re.compile(
    r"(?P<mysql>/\*M?!\d{5}|\)\s*ENGINE\s*=|\bAUTO_INCREMENT\b|\bENUM\s*\(\s*')"
    r"|(?P<postgres>^SET\s+(?:statement_timeout|search_path|client_encoding)|\bFROM\s+stdin\b|::[a-z]"
    r"|\bCREATE\s+(?:TYPE|SCHEMA|EXTENSION|SEQUENCE|DOMAIN)\b|[(,]\s*\"?\w+\"?\s+(?:big|small)?serial\b"
    r"|\bAS\s+IDENTITY\b|\bADD\s+(?:CONSTRAINT|FOREIGN\s+KEY|PRIMARY\s+KEY)\b)"
    rf"|{_COMMENT}|/\*.*|{_PLAIN_TEXT}",
    _FLAGS,
)
_COPY_END = re.compile(r"^\\\.$", re.MULTILINE)
_SPACE = rf"(?:\s|{_COMMENT})"
_TRIGGER = re.compile(rf"CREATE{_SPACE}++(?:TEMP(?:ORARY)?{_SPACE}++)?TRIGGER\b", _FLAGS)
_END = re.compile(rf"{_SPACE}*+END{_SPACE}*+", _FLAGS)
_DELIMITER = re.compile(r"DELIMITER[ \t]+(\S+)", re.IGNORECASE)


class ScriptError(Exception):
    def __init__(self, line: int, cause: object) -> None:
        super().__init__(f"line {line}: {str(cause).rstrip('.')}")


@dataclass(frozen=True, slots=True)
class Statement:
    line: int
    text: str
    rows: Sequence[Sequence[str | None]] | None = None
    """Values to run it with, once each."""
    data: str = ""
    """The lines that follow a COPY."""


def dialect_of(script: str) -> str:
    """Go by the first thing that SQLite would refuse or, as with SERIAL, misread."""
    return next((found.lastgroup for found in _SIGNS.finditer(script) if found.lastgroup), "sqlite")


def split_statements(script: str, dialect: str) -> Iterator[Statement]:
    gap = re.compile(rf"(?:[\s;\ufeff]+|{_COMMENT}{_BETWEEN[dialect]})*+", _FLAGS)
    end, line, counted, delimiter = 0, 1, 0, ";"
    while (skipped := gap.match(script, end)) and (start := skipped.end()) < len(script):
        line, counted = line + script.count("\n", counted, start), start
        if dialect == "mysql" and (changed := _DELIMITER.match(script, start)):
            delimiter, end = changed.group(1), changed.end()
            continue
        stop = _end_of(script, start, dialect, delimiter)
        text, data, end = script[start:stop], "", stop + len(delimiter)
        if re.match(r"COPY\b.*\bFROM\s+stdin\b", text, _FLAGS):
            if not (last := _COPY_END.search(script, end)):
                raise ScriptError(line, "the rows of this COPY have no end, so the file may be cut short")
            data, end = script[end : last.start()].partition("\n")[2], last.end()
        yield Statement(line, text, data=data)


def _end_of(script: str, start: int, dialect: str, delimiter: str) -> int:
    closed = f"{_COMMENT}|{_QUOTED[dialect]}"
    parts = re.compile(rf"(?P<end>{re.escape(delimiter)})|{closed}|(?P<open>{_OPENING[dialect]})", _FLAGS)
    # The body of a SQLite trigger holds semicolons, and END comes after the last of them.
    is_trigger, previous = dialect == "sqlite" and _TRIGGER.match(script, start), start
    for found in parts.finditer(script, start):
        if found["open"]:
            # SQLite would take all the rest of the script for a comment, and say nothing.
            raise ScriptError(script.count("\n", 0, found.start()) + 1, f"this {found[0]} is never closed")
        if found["end"]:
            if not is_trigger or _END.fullmatch(script, previous, found.start()):
                return found.start()
            previous = found.end()
    return len(script)
