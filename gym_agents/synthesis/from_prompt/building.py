"""Builds a draft's world. Tries are few, so the faults of all its tables and tools are told at once."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from gym_agents.core.errors import unknown_name
from gym_agents.synthesis.from_prompt.draft import Draft, Faults
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WORLD_FORMAT, Table, Value, WorldSpec
from gym_agents.worlds.values import to_stored
from gym_agents.worlds.world import World


def build_world(draft: Draft) -> World:
    """Give the world with no tasks, or raise `Faults`."""
    spec = draft.spec.model_copy(update={"format": WORLD_FORMAT, "origin": {"kind": "from-prompt"}})
    rows, faults = {}, []
    for name, given in draft.rows.items():
        try:
            rows[name] = list(_stored_rows(spec.table(name), given))
        except ValueError as error:
            faults.append(f"rows: {error}")
    if not faults:
        try:
            image = build_image(spec, rows)
            _require_whole_references(image)
        except (ValueError, sqlite3.Error) as error:
            faults.append(f"rows: {error}")
    if faults := [*dict.fromkeys(_spec_faults(spec)), *faults]:
        raise Faults(*faults)
    return World(spec, image)


def _spec_faults(spec: WorldSpec) -> Iterator[str]:
    """A world stops at its first fault, so each tool and invariant is compiled alone."""
    bare = spec.model_copy(update={"tools": (), "invariants": ()})
    for part in ("tools", "invariants"):
        for each in getattr(spec, part):
            try:
                World(bare.model_copy(update={part: (each,)}), b"")
            except ValueError as error:
                yield f"spec: {error}"


def _stored_rows(table: Table, rows: Sequence[Mapping[str, Value]]) -> Iterator[dict[str, Value]]:
    names = [column.name for column in table.columns]
    for index, row in enumerate(rows):
        stored: dict[str, Value] = dict.fromkeys(names)
        for name, value in row.items():
            if name not in names:
                raise ValueError(f"{table.name}.{index}: {unknown_name('column', name, names)}")
            column = table.column(name)
            try:
                stored[name] = None if value is None else to_stored(value, column.type, column.choices)
            except ValueError as error:
                raise ValueError(f"{table.name}.{index}.{name} must be {error}.") from None
        yield stored


def _require_whole_references(image: bytes) -> None:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image)
        if broken := connection.execute("PRAGMA foreign_key_check").fetchone():
            raise ValueError(f"a row of {broken[0]} refers to a row of {broken[2]} that does not exist.")
