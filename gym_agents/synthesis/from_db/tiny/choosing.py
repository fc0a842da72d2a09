"""Picks the one table that gives a tiny world the most tasks."""

import random
from collections.abc import Sequence

from gym_agents.synthesis.from_db.naming import nouns_of
from gym_agents.synthesis.from_db.source import Source
from gym_agents.synthesis.from_db.tiny.finder import best_finder
from gym_agents.synthesis.from_db.tiny.table_tools import TableTools

_MOST_LISTED = 2


def best_table(source: Source, tables: Sequence[str], rng: random.Random) -> TableTools | None:
    nouns, scored = nouns_of(source.tables), []
    for name in tables:
        if finder := best_finder(source, source.tables[name], _MOST_LISTED):
            part = TableTools(source, source.tables[name], finder, nouns[name], rng)
            part.add_changes()
            scored.append((finder.score * len(part.proposers) ** 2, part))
    score, best = max(scored, key=lambda each: each[0], default=(0, None))
    return best if score else None
