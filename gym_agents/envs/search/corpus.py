"""Paragraphs, and the files that hold them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from gym_agents.core.errors import InputError
from gym_agents.core.records import Record, read_records


class Paragraph(NamedTuple):
    id: str
    title: str
    text: str


class Retriever(Protocol):
    def search(self, query: str, count: int) -> list[Paragraph]:
        """Give up to `count` paragraphs, the best first."""


def read_corpus(path: Path) -> Iterator[Paragraph]:
    count = 0
    for count, record in enumerate(read_records(path), 1):
        yield paragraph_of(record, str(count - 1))
    if not count:
        raise InputError(f"{path} has no paragraphs.")


def paragraph_of(record: Record, default_id: str) -> Paragraph:
    """Search-R1's `contents` is a title, a newline and the text. Other files have `title` and `text`."""
    title, text = record.text("title", default=""), record.text("contents", "text")
    first, *rest = text.splitlines()
    if rest and record.get("contents") is not None and title in ("", first.strip().strip('"')):
        title, text = first.strip(), "\n".join(rest)
    if len(title) > 1 and title[0] == title[-1] == '"':
        title = title[1:-1]
    return Paragraph(as_whole(record.text("id", "_id", default=default_id)), title, text)


def as_whole(text: str) -> str:
    """A table that holds whole numbers as floats saves 7 as `7.0`."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text
