"""Reading and writing stored files so that a crash loses nothing."""

import errno
import json
import os
import resource
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from gym_agents.core.decoding import read_whole, require_text
from gym_agents.core.errors import InputError

MAX_TEXT_MB = 256

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ENCODER = json.JSONEncoder(default=str)


@contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise unwritable(path, error, "Make room, and run the same command again.") from None
    finally:
        partial.unlink(missing_ok=True)


def unwritable(path: object, error: OSError, advice: str) -> OSError:
    """Name the file, which the error of a failed write does not."""
    return OSError(f"{path} cannot be written: {error.strerror}. {advice}")


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, default=str) + "\n")


def json_line(value: object) -> bytes:
    """Encode one line of a JSONL file. It is ASCII, so any `str` survives, a lone surrogate too."""
    return _ENCODER.encode(value).encode("ascii") + b"\n"


def read_text(path: Path, max_mb: int = MAX_TEXT_MB) -> str:
    """Read UTF-8 with or without a byte-order mark, or UTF-16 with one."""
    text = read_whole(path, max_mb)
    require_text(path, text)
    return text


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """Read a JSON object that carries a `format` number, refusing one newer than `newest`."""
    text = read_text(path)
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: a value is too large or too deep.") from None
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise InputError(f"{path} has no format number.")
    without_format(data, newest, path)
    return data


def without_format(data: dict[str, Any], newest: int, source: object) -> dict[str, Any]:
    """Check a `format` number and take it off. In a file that people write, none means 1."""
    number = data.get("format", 1)
    if type(number) is not int or number < 1:
        raise InputError(f"{source}: format must be a whole number, such as {newest}, not {number!r:.60}.")
    if number > newest:
        raise InputError(
            f"{source} has format {number}, and this version reads up to {newest}. Upgrade gym-agents."
        )
    return {key: value for key, value in data.items() if key != "format"}


def differences(stored: Any, wanted: Any, name: str = "") -> list[str]:
    """Name each setting that differs between two JSON values."""
    if isinstance(stored, Mapping) and isinstance(wanted, Mapping):
        return [
            difference
            for key in {**stored, **wanted}
            for difference in differences(stored.get(key), wanted.get(key), f"{name}.{key}" if name else key)
        ]
    return [] if stored == wanted else [f"{name} was {json.dumps(stored)} and is now {json.dumps(wanted)}"]


def allow_open_files(wanted: int) -> None:
    """The usual soft limits, 256 and 1,024, are too few for hundreds of connections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
