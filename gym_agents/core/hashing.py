"""Hashes and seeds that are the same in every process, whatever PYTHONHASHSEED is."""

import codecs
import dataclasses
import enum
import hashlib
import json
import random
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

TEST_SHARE = 0.2

_TEXT_SUFFIXES = {".csv", ".json", ".jsonl", ".sql", ".tsv", ".txt", ".yaml", ".yml", ".py", ".html", ".js"}


def digest(value: object) -> str:
    """Hash plain data (text, numbers, collections, dataclasses, arrays) to 16 hex digits."""
    text = value if isinstance(value, str) else json.dumps(_plain(value))
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """Hash the contents of files, in the order given. In text, CRLF and a byte-order mark change nothing."""
    return digest([_file_hash(path) for path in paths])


def derive_seed(*parts: object) -> int:
    """Make a 63-bit seed that depends on every part."""
    return int(digest(parts), 16) >> 1


def derive_rng(*parts: object) -> random.Random:
    """Make a private random generator that depends on every part."""
    return random.Random(derive_seed(*parts))


def split_by_content(content: object) -> str:
    """Place content in `train` or `test`. Equal content always lands on the same side."""
    return "test" if int(digest(content), 16) < TEST_SHARE * 2**64 else "train"


def is_in_split(split: str, content: object) -> bool:
    """Say whether `train`, `test` or `all` holds this content."""
    return split == "all" or split_by_content(content) == split


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        if path.suffix.lower() not in _TEXT_SUFFIXES:
            return hashlib.file_digest(file, "sha256").hexdigest()
        found = hashlib.sha256(file.readline().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))
        while chunk := file.read(2**20) + file.readline():
            found.update(chunk.replace(b"\r\n", b"\n"))
        return found.hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {"pairs": sorted(json.dumps(_plain(pair)) for pair in value.items())}
    if isinstance(value, Set):
        return {"set": sorted(json.dumps(_plain(item)) for item in value)}
    if dataclasses.is_dataclass(value):
        return [_plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump())
    if repr(value) == object.__repr__(value):
        raise TypeError(
            f"A {type(value).__name__} cannot be hashed by content. Use plain data or a dataclass."
        )
    return repr(value)
