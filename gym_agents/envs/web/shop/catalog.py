"""A catalogue in a SQLite file: how it is written, and how any number of episodes read it at once."""

import functools
import sqlite3
import threading
import weakref
from pathlib import Path
from typing import Any

from gym_agents.core.errors import InfrastructureError
from gym_agents.envs.web.shop.index import Index, IndexWriter
from gym_agents.envs.web.shop.product import Product

MAX_RESULTS = 50


class CatalogWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection, self.size = connection, 0
        self._index = IndexWriter(connection)
        connection.executescript("""
            CREATE TABLE products(row INTEGER PRIMARY KEY, asin TEXT UNIQUE COLLATE NOCASE, product TEXT);
            CREATE TABLE goals(row INTEGER PRIMARY KEY, split TEXT, goal TEXT);
        """)

    def add(self, product: Product) -> bool:
        """Say whether it was added. Of products with one ASIN, only the first is."""
        values = (self.size, product.asin, product.stored())
        if not self.connection.execute("INSERT OR IGNORE INTO products VALUES (?, ?, ?)", values).rowcount:
            return False
        self._index.add(product.searched_text)
        self.size += 1
        return True

    def add_goal(self, split: str, goal: str) -> None:
        self.connection.execute("INSERT INTO goals(split, goal) VALUES (?, ?)", (split, goal))

    def finish(self) -> None:
        self._index.finish()


class Catalog:
    """It is only ever read, so episodes have nothing of each other's to see in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        uri = f"{path.as_uri()}?mode=ro&immutable=1"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._lock = threading.Lock()
        weakref.finalize(self, self._connection.close)
        self.size: int = self._one("SELECT max(row) + 1 FROM products")[0]
        self._index = Index(self.size, self._term)
        self.at = functools.lru_cache(4096)(self._at)
        self.search = functools.lru_cache(1024)(self._search)
        self.goal_rows = functools.cache(self._goal_rows)

    def named(self, asin: str) -> Product | None:
        row = self._row_of(asin)
        return None if row is None else self.at(row)

    def goal(self, row: int) -> str:
        stored: str = self._one("SELECT goal FROM goals WHERE row = ?", row)[0]
        return stored

    def _at(self, row: int) -> Product:
        return Product.restored(self._one("SELECT product FROM products WHERE row = ?", row)[0])

    def _search(self, query: str) -> tuple[int, ...]:
        """Give the rows of the results. An ASIN finds its product first."""
        exact, rows = self._row_of(query), self._index.search(query, MAX_RESULTS)
        return tuple(rows if exact is None else dict.fromkeys([exact, *rows]))[:MAX_RESULTS]

    def _goal_rows(self, split: str) -> list[int]:
        return [row for (row,) in self._all("SELECT row FROM goals WHERE ? IN (split, 'all')", split)]

    def _row_of(self, asin: str) -> int | None:
        found = self._one("SELECT row FROM products WHERE asin = ?", asin.encode("utf-8", "replace").decode())
        return None if found is None else int(found[0])

    def _term(self, term: str) -> Any:
        return self._one("SELECT rows, weights FROM terms WHERE term = ?", term)

    def _one(self, query: str, *values: object) -> Any:
        return next(iter(self._all(query, *values)), None)

    def _all(self, query: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise InfrastructureError(
                f"The catalogue {self.path} cannot be read: {error}. Delete it to have it built again."
            ) from None
