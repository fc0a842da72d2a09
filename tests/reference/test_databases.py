import hashlib
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sql

import gym_agents
from gym_agents.core.actions import ToolCall
from gym_agents.core.hashing import digest
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.folder import load_world
from tests.support.postgres import running_postgres

pytestmark = pytest.mark.long

# The published quickstart figures for Chinook were measured on the world with this digest.
TINY_CHINOOK = "8582f6cbc04f1967"


def opened(path):
    if path.suffix == ".sqlite":
        return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    connection = sqlite3.connect(":memory:")
    connection.executescript(path.read_text(encoding="utf-8"))
    return connection


def require_whole_world(source, original, out):
    """`original` is the SQLite file or script that holds the source's rows."""
    report = gym_agents.synth_from_db(source, out, tasks=120)
    assert (report.tasks, report.test_tasks) == (120, 24), original.name
    checked = gym_agents.check("ToolWorld-v0", options={"world": out}, tasks=4)
    assert checked.ok, (original.name, checked)
    world = load_world(out)
    assert len(world.tools) <= 40 and max(task.difficulty for task in world.tasks) >= 6
    with closing(opened(original)) as before, closing(sqlite3.connect(out / "data.sqlite")) as copy:
        assert copy.execute("PRAGMA foreign_key_check").fetchall() == []
        for old, new in world.spec.origin["tables"].items():
            [had], [has] = (
                each.execute(f'SELECT count(*) FROM "{name}"').fetchone()
                for each, name in ((before, old), (copy, new))
            )
            assert has == had if world.spec.origin["rows"] == "copied" else has > had == 0


def test_each_real_database_gives_a_whole_world_that_passes_check(reference_data, tmp_path):
    sources = sorted(
        path for path in reference_data.glob("databases/*/*") if path.suffix in (".sqlite", ".sql")
    )
    assert sources
    for source in sources:
        before = hashlib.sha256(source.read_bytes()).digest()
        require_whole_world(source, source, tmp_path / source.stem)
        assert hashlib.sha256(source.read_bytes()).digest() == before


def test_a_real_database_in_postgres_does_too(reference_data, tmp_path):
    original = min(reference_data.glob("databases/*/*.sqlite"), key=lambda path: path.stat().st_size)
    metadata, lite = sql.MetaData(), sql.create_engine("sqlite://", creator=lambda: opened(original))
    metadata.reflect(lite)
    for table in metadata.tables.values():
        for column in table.columns:
            column.type = column.type.as_generic()
    with running_postgres() as postgres, lite.connect() as reader:
        url = postgres.create("copy")
        with postgres.engine("copy").connect() as writer:
            metadata.create_all(writer)
            # Tables that refer to each other can only be loaded with their references unchecked.
            writer.exec_driver_sql("SET session_replication_role = replica")
            for table in metadata.tables.values():
                if rows := reader.execute(table.select()).mappings().all():
                    writer.execute(table.insert(), rows)
        require_whole_world(url, original, tmp_path)


def seen_by_an_agent(world):
    episodes = []
    for task in world.tasks:
        with closing(Attempt(world, task)) as attempt:
            calls = [
                (call, repr(attempt.call(ToolCall(call.name, call.arguments)))) for call in task.solution
            ]
        episodes.append(
            (task.request, task.split, [(call.name, repr(call.arguments), shown) for call, shown in calls])
        )
    return digest([world.instructions, repr(world.schemas), episodes])


def test_tiny_chinook_is_the_world_that_the_published_figures_rest_on(reference_data, tmp_path):
    source = reference_data / "databases/chinook/chinook.sqlite"
    report = gym_agents.synth_from_db(source, tmp_path, tasks=1000, tiny=True)
    assert (report.tools, report.test_tasks) == (4, 200)
    assert seen_by_an_agent(load_world(tmp_path)) == TINY_CHINOOK
