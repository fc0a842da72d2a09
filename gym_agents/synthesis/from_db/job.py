"""`synth from-db` as a function."""

import os
from collections.abc import Sequence
from pathlib import Path

from gym_agents.core.errors import require_count
from gym_agents.core.hashing import digest_files
from gym_agents.core.outputs import begun_with, claim_folder
from gym_agents.synthesis.from_db.derive import derive_world
from gym_agents.synthesis.from_db.source import files_of, read_source
from gym_agents.synthesis.report import MANIFEST, SynthReport, save_gated
from gym_agents.worlds.folder import load_world
from gym_agents.worlds.spec import WORLD_FORMAT


def synth_from_db(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    tasks: int = 200,
    seed: int = 0,
    tables: Sequence[str] = (),
    tiny: bool = False,
) -> SynthReport:
    """Write a world with up to `tasks` tasks, made from a SQLite file that is only read.

    `tables` limits which tables get tools. `tiny` keeps one table's look-up and a few changes.
    """
    require_count("tasks", tasks)
    folder, path = Path(out), Path(source).expanduser()
    copied = read_source(path)
    settings = {"kind": "from-db", "source": digest_files(files_of(path)), "tasks": tasks, "seed": seed}
    settings |= {"tables": list(tables), "tiny": tiny}
    is_made = begun_with(folder, MANIFEST, WORLD_FORMAT, settings) and (folder / "world.json").exists()
    # Deriving comes first, so that a wrong option leaves no folder behind.
    gated = None if is_made else derive_world(copied, tasks=tasks, seed=seed, tables=tables, tiny=tiny)
    report = SynthReport(str(out))
    with claim_folder(folder, MANIFEST, WORLD_FORMAT, settings):
        report.add_world(save_gated(gated, folder) if gated else load_world(folder))
    return report
