"""Puts a database's tables, their tools and proved tasks together as a world."""

import datetime
import itertools
from collections.abc import Sequence

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.hashing import derive_rng
from gym_agents.synthesis.from_db.finder import best_finder
from gym_agents.synthesis.from_db.naming import spoken
from gym_agents.synthesis.from_db.source import Source
from gym_agents.synthesis.from_db.table_tools import PAGE_SIZE, TableTools, nouns_of
from gym_agents.synthesis.gate.filling import Gated, both_splits, fill_world
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.world import World

_TINY_LIST = 2
_TODAY = datetime.date(2026, 1, 1)


def derive_world(source: Source, *, tasks: int, seed: int, tables: Sequence[str], tiny: bool) -> Gated:
    rng, nouns = derive_rng("from-db", seed), nouns_of(source)
    left_out = list(source.left_out)
    scored: list[tuple[float, TableTools]] = []
    for name in _chosen_tables(source, tables):
        finder = best_finder(source, source.tables[name], _TINY_LIST if tiny else PAGE_SIZE)
        if finder is None:
            left_out.append(f"tools for {name} (no text picks out its rows)")
            continue
        part = TableTools(source, source.tables[name], finder, nouns[name], rng)
        part.add_changes()
        if not tiny:
            part.add_questions()
            part.add_deletion()
        scored.append((finder.score * len(part.proposers) ** 2, part))
    parts = [max(scored, key=lambda each: each[0])[1]] if tiny and scored else [part for _, part in scored]
    proposers = [proposer for part in parts for proposer in part.proposers]
    try:
        spec = WorldSpec(
            name=source.name,
            description=f"You look after the {spoken(source.name)} database.",
            today=_TODAY,
            tables=tuple(source.tables.values()),
            tools=tuple(tool for part in parts for tool in part.tools),
            origin={
                "source": source.name,
                "seed": seed,
                "tables": dict(source.names),
                "left_out": list(left_out),
            },
        )
    except ValueError as error:
        raise InputError(
            f"The names in {source.name} give tools that clash. Choose fewer tables. {error}"
        ) from None
    if proposers:
        proposals = (rng.choice(proposers)() for _ in itertools.count())
        gated = fill_world(Gate(World(spec, build_image(spec, source.rows))), proposals, both_splits(tasks))
        if gated.world.tasks:
            return gated
        left_out += [f"{count} tasks, since {reason}" for reason, count in gated.rejected.items()]
    raise InputError(
        f"No task can be made from {source.name}. It needs a table with rows, a text column that names them, "
        f"and another column to ask about or change. Left out: {'; '.join(left_out[-8:]) or 'nothing'}."
    )


def _chosen_tables(source: Source, wanted: Sequence[str]) -> list[str]:
    known = {name.lower(): name for name in source.tables} | {
        old.lower(): new for old, new in source.names.items()
    }
    for name in wanted:
        if name.lower() not in known:
            raise InputError(unknown_name("table", name, source.names))
    return list(dict.fromkeys(known[name.lower()] for name in wanted)) or list(source.tables)
