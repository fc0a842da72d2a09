import hashlib
import sqlite3
from contextlib import closing

import gym_agents
from gym_agents.worlds.folder import load_world


def test_each_real_database_gives_a_whole_world_that_passes_check(reference_data, tmp_path):
    sources = sorted(reference_data.glob("databases/*/*.sqlite"))
    assert sources
    for source in sources:
        before, out = hashlib.sha256(source.read_bytes()).digest(), tmp_path / source.stem
        assert gym_agents.synth_from_db(source, out, tasks=100).tasks == 100
        report = gym_agents.check("ToolWorld-v0", options={"world": out}, tasks=20)
        assert report.ok, (source.name, report)
        assert hashlib.sha256(source.read_bytes()).digest() == before
        with (
            closing(sqlite3.connect(f"{source.resolve().as_uri()}?immutable=1", uri=True)) as original,
            closing(sqlite3.connect(out / "data.sqlite")) as copy,
        ):
            for old, new in load_world(out).spec.origin["tables"].items():
                counts = [
                    each.execute(f'SELECT count(*) FROM "{name}"').fetchone()
                    for each, name in ((original, old), (copy, new))
                ]
                assert counts[0] == counts[1]


def test_chinook_gives_the_quickstart_enough_held_out_tasks(reference_data, tmp_path):
    report = gym_agents.synth_from_db(
        reference_data / "databases/chinook/chinook.sqlite", tmp_path, tasks=1000, tiny=True
    )
    assert (report.tools, report.test_tasks) == (4, 200)
