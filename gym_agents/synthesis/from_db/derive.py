"""Puts a database's tables, their tools and proved tasks together as a world."""

import itertools
from collections.abc import Sequence
from typing import Any

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.hashing import derive_rng
from gym_agents.synthesis.from_db.naming import spoken
from gym_agents.synthesis.from_db.reading.catalog import TODAY
from gym_agents.synthesis.from_db.source import Source
from gym_agents.synthesis.from_db.tasks.drawing import Drawing
from gym_agents.synthesis.from_db.tasks.offers import SplittingGate
from gym_agents.synthesis.from_db.tiny.choosing import best_table
from gym_agents.synthesis.from_db.tools.glossary import glossary
from gym_agents.synthesis.from_db.tools.links import entities_of
from gym_agents.synthesis.from_db.tools.toolbox import MOST_TOOLS, choose_tools, owner_of
from gym_agents.synthesis.from_db.tools.writes import moves_in_words
from gym_agents.synthesis.gate.filling import Gated, both_splits, fill_world
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.proposal import Rejection
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import Invariant, Tool, WorldSpec
from gym_agents.worlds.world import World


def derive_world(source: Source, *, tasks: int, seed: int, tables: Sequence[str], tiny: bool) -> Gated:
    try:
        gated = (_tiny_world if tiny else _whole_world)(source, _chosen_tables(source, tables), tasks, seed)
    except Rejection as rejection:
        raise InputError(f"The world made from {source.name} does not pass the gate: {rejection}.") from None
    if gated and gated.world.tasks:
        return gated
    rejected = [f"{count} tasks, since {reason}" for reason, count in gated.rejected.items()] if gated else []
    left_out = "; ".join([*source.left_out, *rejected][-8:]) or "nothing"
    advice = "" if source.is_invented else " If it has too few rows, --schema-only makes some up."
    raise InputError(
        f"No task can be made from {source.name}. It needs a table with a name or a number for each row, "
        f"and another column to ask about or change.{advice} Left out: {left_out}."
    )


def _whole_world(source: Source, tables: list[str], tasks: int, seed: int) -> Gated | None:
    entities = [entity for entity in entities_of(source) if entity.table.name in tables]
    toolbox = choose_tools(entities)
    served = {owner_of(slot).table.name for slot in toolbox}
    unfit = (
        f"beyond {MOST_TOOLS} tools; see --table" if len(toolbox) > MOST_TOOLS - 3 else "nothing to look up"
    )
    source.left_out += [
        f"tools for {name} ({unfit if source.rows[name] else 'no rows'})"
        for name in tables
        if name not in served
    ]
    if not toolbox:
        return None
    owners = [(slot[0], owner_of(slot)) for slot in toolbox]
    for entity in (entity for kind, entity in owners if kind == "find"):
        source.amend(entity.table.name, searched=entity.label[-1:])
    policy = ["Answer a question with its one value. Write a date as YYYY-MM-DD."]
    policy += [line for kind, entity in owners if kind == "state" for line in moves_in_words(entity)]
    policy += [line for entity in dict.fromkeys(owner for _, owner in owners) for line in glossary(entity)]
    world, wanted = _world(source, list(toolbox.values()), seed, policy), both_splits(tasks)
    gate = SplittingGate(world, wanted)
    return fill_world(gate, gate.offers(Drawing(toolbox, entities, derive_rng("from-db", seed))), wanted)


def _tiny_world(source: Source, tables: list[str], tasks: int, seed: int) -> Gated | None:
    rng = derive_rng("from-db", seed)
    if not (part := best_table(source, tables, rng)):
        return None
    proposals = (rng.choice(part.proposers)() for _ in itertools.count())
    return fill_world(Gate(_world(source, part.tools, seed, [])), proposals, both_splits(tasks))


def _world(source: Source, tools: list[Tool], seed: int, policy: list[str]) -> World:
    written = {effect.table for tool in tools for effect in tool.effects}
    invariants = [
        Invariant(description=check.message, expression=f"not any(not {check.expression} for row in {name})")
        for name, checks in source.checks.items()
        for check in checks
        if name in written
    ]
    origin: dict[str, Any] = {"source": source.name, "seed": seed, "tables": source.names}
    origin |= {"rows": "invented" if source.is_invented else "copied", "left_out": source.left_out}
    try:
        spec = WorldSpec(
            name=source.name,
            description=f"You look after the {spoken(source.name)} database.",
            today=TODAY,
            tables=tuple(source.tables.values()),
            tools=tuple(tools),
            invariants=tuple(invariants),
            policy=tuple(policy),
            origin=origin,
        )
        return World(spec, build_image(spec, source.rows))
    except ValueError as error:
        raise InputError(f"No world can be made from {source.name}: {error}") from None


def _chosen_tables(source: Source, wanted: Sequence[str]) -> list[str]:
    known = {name.lower(): name for name in source.tables} | {
        old.lower(): new for old, new in source.names.items()
    }
    for name in wanted:
        if name.lower() not in known:
            raise InputError(unknown_name("table", name, source.names))
    return list(dict.fromkeys(known[name.lower()] for name in wanted)) or list(source.tables)
