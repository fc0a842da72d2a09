"""Keeps each built catalogue on disk, under the hash of all that it was made from."""

import sqlite3
from collections.abc import Callable

from gym_agents.core.cache import open_cached
from gym_agents.core.hashing import digest
from gym_agents.envs.web.shop.catalog import Catalog, CatalogWriter

_LAYOUT = 1
"""Part of a file's name. Raise it when the tables, the terms, or how products are made or read change."""


def open_catalog(source: object, fill: Callable[[CatalogWriter], None]) -> Catalog:
    """`source` is plain data that fixes what `fill` writes."""

    def build(connection: sqlite3.Connection) -> None:
        writer = CatalogWriter(connection)
        fill(writer)
        writer.finish()

    return open_cached(Catalog, f"shop/{digest(source)}-{_LAYOUT}", build, "The catalogue")
