"""Keeps the index of a corpus on disk, under the hash of the corpus."""

import functools
import sqlite3
from pathlib import Path

from gym_agents.core.cache import cached_database, content_hash
from gym_agents.core.records import stamp_of
from gym_agents.envs.search.corpus import read_corpus
from gym_agents.envs.search.index import StoredIndex, fill, prepare_for_size

_LAYOUT = 1
"""Part of an index's name. Raise it when the tables or the tokenizer change."""


def open_index(corpus: Path) -> StoredIndex:
    name = f"search/{content_hash(corpus)}-{_LAYOUT}"
    return _shared(
        stamp_of(cached_database(name, functools.partial(_build, corpus), f"The index of {corpus}"))
    )


@functools.lru_cache(16)
def _shared(stamp: tuple[Path, int, int]) -> StoredIndex:
    return StoredIndex(stamp[0])


def _build(corpus: Path, connection: sqlite3.Connection) -> None:
    fill(connection, read_corpus(corpus))
    prepare_for_size(connection)
