"""Reads a JSON list or object of any size, one member at a time. WebShop's catalogue is one huge list."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from gym_agents.core.errors import InputError

MAX_MEMBER = 2**25
_CHUNK = 2**20
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def opening_of(path: Path) -> str:
    """Give a file's first character that is not a space."""
    with _opened(path, "replace") as file:
        return _Reader(path, file).peek()


def read_members(path: Path) -> Iterator[tuple[str, Any]]:
    """Give each member of an object with its key, or each of a list with its number."""
    with _opened(path, "strict") as file:
        reader = _Reader(path, file)
        closing = {"[": "]", "{": "}"}[reader.take("[{")]
        count = 0
        while reader.peek() != closing:
            if count:
                reader.take(f",{closing}")
            count += 1
            key = count if closing == "]" else reader.value()
            if closing == "}":
                reader.take(":")
            yield str(key), reader.value()
        reader.take(closing)
        if reader.peek():
            raise reader.error("more follows the end of the data")


def _opened(path: Path, errors: str) -> IO[str]:
    try:
        with path.open("rb") as raw:
            is_wide = raw.read(2) in (b"\xff\xfe", b"\xfe\xff")
        return path.open(encoding="utf-16" if is_wide else "utf-8-sig", errors=errors)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


class _Reader:
    def __init__(self, path: Path, file: IO[str]) -> None:
        self._path, self._file = path, file
        self._text, self._at, self._lines_dropped = "", 0, 0

    def peek(self) -> str:
        while True:
            found = _SPACE.match(self._text, self._at)
            self._at = found.end() if found else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, marks: str) -> str:
        mark = self.peek()
        if not mark or mark not in marks:
            raise self.error(f"expected {' or '.join(marks)}" if mark else "the file ends too early")
        self._at += 1
        return mark

    def value(self) -> Any:
        """A member that the chunk's end has cut looks broken, so it is tried again with more text."""
        self.peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                offset = error.pos - self._at
                if len(self._text) - self._at > MAX_MEMBER or not self._read_more():
                    self._at += offset
                    raise self.error(error.msg) from None
            except (ValueError, RecursionError):
                raise self.error("a value is too large") from None
            else:
                return value

    def error(self, cause: str) -> InputError:
        line = self._lines_dropped + self._text.count("\n", 0, self._at) + 1
        return InputError(f"{self._path}, line {line}: this is not valid JSON ({cause}).")

    def _read_more(self) -> bool:
        try:
            more = self._file.read(_CHUNK)
        except UnicodeError:
            raise InputError(f"{self._path} is not UTF-8 text. Save the file as UTF-8.") from None
        self._lines_dropped += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
