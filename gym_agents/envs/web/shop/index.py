"""BM25 as whole-number weights, worked out once and stored in SQLite, so that a search only adds arrays."""

import functools
import itertools
import math
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gym_agents.envs.web.shop.words import terms_of

MAX_TERMS = 64

_K1, _B = 0.9, 0.4
"""The defaults of Pyserini, which WebShop searches with."""
_SCALE = 1000 / math.log(2**32)
"""No weight is above 1,000, so those of a whole query add up within 16 bits."""
_DENSE_SHARE = 1 / 32
"""A term that more of the products have is stored with a weight for every product, which adds faster."""
_BATCH = 20_000
_BLOCK = 256
_CACHED_BYTES = 2**27

Postings = tuple[NDArray[np.uint32] | None, NDArray[np.uint16]]


class IndexWriter:
    """Takes products in the order of their rows. Only one batch of them is in memory at a time."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lengths = array("I")
        self._batch: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        connection.execute("CREATE TABLE terms(term TEXT PRIMARY KEY, rows BLOB, weights BLOB)")
        connection.execute("CREATE TEMP TABLE batches(term TEXT, pairs BLOB)")

    def add(self, text: str) -> None:
        row, terms = len(self._lengths), terms_of(text)
        self._lengths.append(len(terms))
        for term, count in Counter(terms).items():
            self._batch[term].extend((row, count))
        if len(self._lengths) % _BATCH == 0:
            self._spill()

    def finish(self) -> None:
        self._spill()
        lengths = np.array(self._lengths)
        damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1))
        batches = self._connection.execute("SELECT term, pairs FROM batches ORDER BY term, rowid")
        for term, parts in itertools.groupby(batches, key=lambda batch: batch[0]):
            pairs = np.frombuffer(b"".join(part for _, part in parts), np.uint32)
            rows, counts = pairs[0::2], pairs[1::2]
            rarity = math.log(1 + (len(lengths) - len(rows) + 0.5) / (len(rows) + 0.5))
            weights = np.ceil(_SCALE * rarity * counts / (counts + damping[rows])).astype("<u2")
            stored: tuple[bytes | None, bytes] = (rows.astype("<u4").tobytes(), weights.tobytes())
            if len(rows) > _DENSE_SHARE * len(lengths):
                dense = np.zeros(len(lengths), "<u2")
                dense[rows] = weights
                stored = (None, dense.tobytes())
            self._connection.execute("INSERT INTO terms VALUES (?, ?, ?)", (term, *stored))

    def _spill(self) -> None:
        pairs = ((term, found.tobytes()) for term, found in self._batch.items())
        self._connection.executemany("INSERT INTO batches VALUES (?, ?)", pairs)
        self._batch.clear()


class Index:
    def __init__(self, size: int, read_term: Callable[[str], tuple[bytes | None, bytes] | None]) -> None:
        self._size, self._read_term = size, read_term
        self._postings = functools.lru_cache(min(_CACHED_BYTES // (2 * size), 4096) + 1)(self._load)

    def search(self, query: str, count: int) -> list[int]:
        """Give the rows with the best scores. Of equal ones, the earlier row comes first."""
        blocks = np.zeros((_BLOCK, -(-self._size // _BLOCK)), np.uint16)
        scores = blocks.reshape(-1)[: self._size]
        for term in list(dict.fromkeys(terms_of(query)))[:MAX_TERMS]:
            if postings := self._postings(term):
                rows, weights = postings
                if rows is None:
                    scores += weights
                else:
                    np.add.at(scores, rows, weights)
        # Each column's best is some product's score, so the worst of the best columns bounds the results.
        best = np.sort(blocks.max(axis=0))
        found = np.flatnonzero(scores >= max(1, int(best[-count]) if len(best) >= count else 0))
        ranked: list[int] = found[np.argsort(~scores[found], kind="stable")[:count]].tolist()
        return ranked

    def _load(self, term: str) -> Postings | None:
        if (stored := self._read_term(term)) is None:
            return None
        rows, weights = stored
        return None if rows is None else np.frombuffer(rows, "<u4"), np.frombuffer(weights, "<u2")
