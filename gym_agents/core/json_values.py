"""Reads JSON files of any size a value at a time. A fraction stays text, since `1.50` may be an answer."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from gym_agents.core.decoding import open_text, require_text
from gym_agents.core.errors import InputError

MAX_VALUE_CHARACTERS = 2**25

_CHUNK = 2**20
_BLANKS = " \t\n\xa0\ufeff\x1a"
_GAP = re.compile(f"[{_BLANKS}]*")
_REST_OF_A_NUMBER = re.compile(r"[-+.eE]*\Z")


class _Repeated(ValueError):
    """Python's reader would keep the last of two values for a key, and say nothing."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise _Repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


_AS_SPELT = json.JSONDecoder(object_pairs_hook=_object, parse_float=str, strict=False)
_AS_FLOATS = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def read_values(path: Path, *, floats: bool = False) -> Iterator[tuple[str, Any]]:
    """Give each line of JSONL, each item of a list, or each of some indented objects, with its position."""
    with open_text(path) as file:
        reader = _Reader(path, file, _AS_FLOATS if floats else _AS_SPELT)
        if reader.peek() == "[":
            for number, _ in enumerate(reader.members("[]"), 1):
                yield f"item {number} (line {reader.line})", reader.value()
            return
        is_indented = reader.line_ahead().rstrip(_BLANKS).endswith(("{", "[", ","))
        while reader.peek():
            yield f"line {reader.line}", reader.value() if is_indented else reader.value_on_line()


def read_members(path: Path, keys: str) -> Iterator[tuple[int, str, Any]]:
    """Give the line, key and value of each member of a file that is one object. `keys` says what they are."""
    with open_text(path) as file:
        reader = _Reader(path, file, _AS_SPELT)
        if reader.peek() != "{":
            raise InputError(f"{path} must be one JSON object, whose keys are {keys}.")
        for _ in reader.members("{}"):
            if reader.peek() != '"':
                raise reader.invalid("expected a key in double quotes")
            line, key = reader.line, reader.value()
            reader.take(":")
            yield line, key, reader.value()


class _Reader:
    def __init__(self, path: Path, file: IO[str], decoder: json.JSONDecoder) -> None:
        self._path, self._file, self._decoder = path, file, decoder
        self._text, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """Skip blanks, and give the next character, or nothing at the end."""
        while True:
            gap = _GAP.match(self._text, self._at)
            self._move(gap.end() if gap else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, marks: str) -> None:
        mark = self.peek()
        if not mark or mark not in marks:
            raise self.invalid(f"expected {' or '.join(marks)}" if mark else "the file ends too early")
        self._at += 1

    def members(self, brackets: str) -> Iterator[None]:
        """Stop before each member of the list or object that is the whole file."""
        opening, closing = brackets[0], brackets[1]
        self.take(opening)
        is_first = True
        while self.peek() != closing:
            if not is_first:
                self.take(f",{closing}")
                self.peek()
            is_first = False
            yield
        self.take(closing)
        if self.peek():
            raise self.invalid("more follows the end of the data")

    def value(self) -> Any:
        """A value that the chunk's end has cut looks broken or shorter, so it is tried with more text."""
        self.peek()
        while True:
            try:
                value, end = self._decoded(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                offset = error.pos - self._at
                if not (is_cut and self._read_more()):
                    self._move(self._at + offset)
                    raise self.invalid(error.msg) from None
            else:
                length = end - self._at
                if not (_REST_OF_A_NUMBER.match(self._text, end) and self._read_more()):
                    self._move(self._at + length)
                    return value

    def line_ahead(self) -> str:
        while (end := self._text.find("\n", self._at)) < 0:
            if not self._read_more():
                return self._text[self._at :]
        return self._text[self._at : end]

    def value_on_line(self) -> Any:
        """A line that is cut short must be named, and not be continued by the next."""
        line = self.line_ahead()
        try:
            value, end = self._decoded(line, 0)
        except json.JSONDecodeError as error:
            self._at += error.pos
            raise self.invalid(error.msg) from None
        self._at += end
        return value

    def invalid(self, cause: str) -> InputError:
        near = self._text[self._at : self._at + 20].partition("\n")[0]
        return self._error(
            f"this is not valid JSON ({cause.removesuffix(' at')}){f', near {near!r}' if near else ''}. "
            "JSON has no comments, no single quotes and no comma before a closing bracket."
        )

    def _decoded(self, text: str, start: int) -> tuple[Any, int]:
        try:
            return self._decoder.raw_decode(text, start)
        except json.JSONDecodeError:
            raise
        except _Repeated as error:
            raise self._error(f"the key {error.args[0]!r:.60} is given twice in one object.") from None
        except (ValueError, RecursionError):
            raise self.invalid("a value is too large or too deep") from None

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self._path}, line {self.line}: {cause}")

    def _move(self, place: int) -> None:
        self.line += self._text.count("\n", self._at, place)
        self._at = place

    def _read_more(self) -> bool:
        """What is held doubles, so that a long value is not decoded over and over."""
        held = self._text[self._at :]
        if len(held) > MAX_VALUE_CHARACTERS:
            raise self._error(
                f"this record has more than {MAX_VALUE_CHARACTERS:,} characters, which is the limit. "
                "Give one object a line, or one list of objects."
            )
        more = self._file.read(min(max(_CHUNK, len(held)), MAX_VALUE_CHARACTERS + 1 - len(held)))
        require_text(self._path, more, self.line + held.count("\n"))
        self._text, self._at = held + more, 0
        return bool(more)
