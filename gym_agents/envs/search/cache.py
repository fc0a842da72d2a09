"""Keeps the index of a corpus on disk, under the hash of the corpus."""

import functools
import sqlite3
from pathlib import Path

from gym_agents.core.cache import content_hash, open_cached
from gym_agents.envs.search.corpus import read_corpus
from gym_agents.envs.search.index import StoredIndex, fill, prepare_for_size

_LAYOUT = 1
"""Part of an index's name. Raise it when the tables or the tokenizer change."""


def open_index(corpus: Path) -> StoredIndex:
    name = f"search/{content_hash(corpus)}-{_LAYOUT}"
    return open_cached(StoredIndex, name, functools.partial(_build, corpus), f"The index of {corpus}")


def _build(corpus: Path, connection: sqlite3.Connection) -> None:
    fill(connection, read_corpus(corpus))
    prepare_for_size(connection)
