"""`synth from-db` as a function."""

import os
from collections.abc import Sequence
from pathlib import Path

from gym_agents.core.errors import require_count
from gym_agents.core.hashing import digest
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.synthesis.from_db.derive import derive_world
from gym_agents.synthesis.from_db.reading.copying import ROWS_PER_TABLE, read_source
from gym_agents.synthesis.from_db.source import Source
from gym_agents.synthesis.report import MANIFEST, SynthReport, save_gated
from gym_agents.worlds.folder import has_world, load_world
from gym_agents.worlds.spec import WORLD_FORMAT, Table


def synth_from_db(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    tasks: int = 200,
    seed: int = 0,
    tables: Sequence[str] = (),
    tiny: bool = False,
    rows: int = ROWS_PER_TABLE,
    schema_only: bool = False,
) -> SynthReport:
    """Write a world with up to `tasks` tasks, made from a source that is only read.

    `source` is a SQLite file, a SQL script, a SQLAlchemy URL or a folder of CSV files. A table with more than
    `rows` rows is sampled. `schema_only` makes all rows up. `tables` limits which tables the tasks are about.
    `tiny` keeps one table's look-up and a few changes.
    """
    require_count("tasks", tasks)
    require_count("rows", rows)
    folder, copied = Path(out), read_source(source, rows=rows, seed=seed, schema_only=schema_only)
    settings = {"kind": "from-db", "tasks": tasks, "seed": seed, "tables": list(tables), "tiny": tiny}
    settings |= {"rows": rows, "schema_only": schema_only, "source": _digest(copied)}
    is_made = begun_with(folder, MANIFEST, WORLD_FORMAT, settings) and has_world(folder)
    # Deriving comes first, so that a wrong option leaves no folder behind.
    gated = None if is_made else derive_world(copied, tasks=tasks, seed=seed, tables=tables, tiny=tiny)
    report = SynthReport(str(out))
    with claim_folder(folder, MANIFEST, WORLD_FORMAT, settings):
        world = save_gated(gated, folder) if gated else load_world(folder)
    report.add_world(world)
    report.tables = [_described(table) for table in world.spec.tables]
    return report


def _described(table: Table) -> str:
    links = (f"{', '.join(each.columns)} refers to {each.table}" for each in table.references)
    return "; ".join([f"{table.name}: key {', '.join(table.key)}", *links])


def _digest(source: Source) -> str:
    """Know a source by what was read from it, so that its address and password are written nowhere."""
    return digest([source.tables, source.checks, [digest(repr(rows)) for rows in source.rows.values()]])
