"""Builds a catalogue from WebShop's files. They are joined on disk, so their size does not matter."""

import json
import logging
import random
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gym_agents.core.cache import content_hash
from gym_agents.core.errors import InputError
from gym_agents.core.hashing import split_by_content
from gym_agents.core.json_values import read_members
from gym_agents.core.records import Record, record_of
from gym_agents.envs.web.shop.cache import open_catalog
from gym_agents.envs.web.shop.catalog import Catalog, CatalogWriter
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.reward import Grader
from gym_agents.envs.web.shop.supplied.goals import Instruction, goal_of
from gym_agents.envs.web.shop.supplied.products import asin_of, lines, product_of, read_catalog
from gym_agents.envs.web.shop.words import words_of

_LOG = logging.getLogger(__name__)


def supplied_catalog(catalog: Path, attributes: Path | None, goals: Path | None, size: int | None) -> Catalog:
    """With `size`, only that many products are read, from the beginning."""
    hashes = [path and content_hash(path) for path in (catalog, attributes, goals)]
    return open_catalog([size, *hashes], lambda writer: _fill(writer, catalog, attributes, goals, size))


def _fill(
    writer: CatalogWriter, catalog: Path, attributes: Path | None, goals: Path | None, size: int | None
) -> None:
    labels_of = _Table(writer.connection, "attributes", attributes)
    goals_of = _Table(writer.connection, "written_goals", goals)
    kept = unwinnable = skipped = 0
    for record in read_catalog(catalog):
        if (asin := asin_of(record)) is None:
            skipped += 1
            continue
        labels = next(labels_of.records(asin), record)
        product = product_of(record, asin, _lower(labels, "attributes"))
        if not writer.add(product):
            skipped += 1
            continue
        for instruction in _instructions(asin, goals_of.records(asin) if goals else [labels], bool(goals)):
            if _can_be_met(instruction, product):
                writer.add_goal(split_by_content(words_of(instruction.text)), json.dumps(instruction))
                kept += 1
            else:
                unwinnable += 1
        if writer.size == size:
            break
    if not writer.size:
        raise InputError(f"{catalog} has no products.")
    if not kept:
        raise InputError(
            f"None of the {writer.size} products of {catalog} has a goal that it meets. Give goals= or "
            "attributes=, a file from each ASIN to an 'instruction' and its 'instruction_attributes'."
        )
    if skipped:
        _LOG.warning("%s: skipped %d records whose ASIN is repeated or is not one.", catalog, skipped)
    if unwinnable:
        _LOG.warning("Left out %d goals that their own product does not meet; kept %d.", unwinnable, kept)


class _Table:
    """A file that is one object, from each ASIN to a record or a list of records."""

    def __init__(self, connection: sqlite3.Connection, name: str, path: Path | None) -> None:
        self._connection, self._name, self._path = connection, name, path
        if path is None:
            return
        connection.execute(f"CREATE TEMP TABLE {name}(asin TEXT PRIMARY KEY COLLATE NOCASE, entry TEXT)")
        for line, asin, entry in read_members(path, "ASINs"):
            try:
                connection.execute(
                    f"INSERT INTO {name} VALUES (?, ?)", [ascii(asin.strip()), json.dumps(entry)]
                )
            except sqlite3.IntegrityError:
                raise InputError(f"{path}, line {line}: the ASIN {asin!r:.60} is given twice.") from None

    def records(self, asin: str) -> Iterator[Record]:
        if self._path is not None:
            query = f"SELECT entry FROM {self._name} WHERE asin = ?"
            for (stored,) in self._connection.execute(query, [ascii(asin)]).fetchall():
                entry: Any = json.loads(stored)
                for each in entry if isinstance(entry, list) else [entry]:
                    yield record_of(self._path, f"ASIN {asin}", each)


def _instructions(
    asin: str, records: Iterator[Record] | list[Record], are_whole: bool
) -> Iterator[Instruction]:
    """As in WebShop, an instruction with no attribute is no goal."""
    for record in records:
        if not are_whole and not record.get("instruction"):
            continue
        if "instruction_attributes" not in record.fields:
            raise record.missing("instruction_attributes")
        if attributes := _lower(record, "instruction_attributes"):
            options = _lower(record, "instruction_options") if are_whole else None
            yield Instruction(asin, " ".join(record.text("instruction").split()), attributes, options)


def _lower(record: Record, name: str) -> tuple[str, ...]:
    return tuple(text.lower() for text in lines(record, name))


def _can_be_met(instruction: Instruction, product: Product) -> bool:
    goal = goal_of(random.Random(0), instruction, product)
    return Grader(goal, product).winning_picks(product) is not None
