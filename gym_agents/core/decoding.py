"""Opens a user's file, and turns its bytes into text."""

import io
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gym_agents.core.errors import InputError

_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    if "\0" in str(path):
        raise InputError(f"There is no file {str(path)!r}.")
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    """Open UTF-8, or UTF-16 with a byte-order mark. Pass what is read to `require_text`."""
    with open_bytes(path) as raw:
        head = raw.peek(4)
        if head.startswith((b"\x1f\x8b", b"PK\x03\x04")):
            raise InputError(f"{path} is compressed. Unpack it first, or save it as plain text.")
        encoding = "utf-16" if head.startswith(_WIDE_MARKS) else "utf-8-sig"
        try:
            with io.TextIOWrapper(raw, encoding, "surrogateescape", newline) as file:
                yield file
        except UnicodeDecodeError:
            raise InputError(f"{path} is damaged, or is not text. Save the file as UTF-8.") from None


def require_text(path: Path, text: str, first_line: int = 1) -> None:
    """Name the line of a byte that did not decode. UTF-16 with no mark decodes, but is full of zeros."""
    found = None if text.isascii() else _UNDECODED.search(text)
    if (place := found.start() if found else text.find("\0")) >= 0:
        line = first_line + text.count("\n", 0, place)
        cause = "this is not UTF-8 text" if found else "this is not UTF-8 text, or it holds a zero byte"
        raise InputError(f"{path}, line {line}: {cause}. Save the file as UTF-8.")


def read_whole(path: Path, max_mb: int) -> str:
    """Give a file's text unchecked, with its line ends as they are and without the end mark of DOS."""
    most = max_mb * 2**20
    with open_text(path, newline="") as file:
        # A pipe has no size until it is read.
        if os.fstat(file.fileno()).st_size > most or len(text := file.read(most + 1)) > most:
            raise InputError(f"{path} is larger than {max_mb} MB, which is the limit for such a file.")
    return text.lstrip("\ufeff").rstrip("\x1a")


def read_exported(path: Path, max_mb: int) -> str:
    """Read a CSV file or a SQL script. Windows saves these in its own code page unless told otherwise."""
    text = read_whole(path, max_mb)
    # Beside real UTF-8, a stray byte is damage, and Windows-1252 would garble all the rest.
    if not text.isascii() and (found := _UNDECODED.search(text)) and not _DECODED.search(text):
        with suppress(UnicodeDecodeError):
            text = text.encode("utf-8", "surrogateescape").decode("cp1252")
            logging.getLogger(__name__).warning(
                "%s is not UTF-8, so it is read as Windows-1252. If %r on line %d is wrong, save as UTF-8.",
                path,
                text[max(found.start() - 10, text.rfind("\n", 0, found.start()) + 1) : found.end()],
                text.count("\n", 0, found.start()) + 1,
            )
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    require_text(path, text)
    return text
