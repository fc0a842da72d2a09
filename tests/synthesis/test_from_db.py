import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.synthesis.from_db import source
from gym_agents.worlds.folder import load_world
from tests.support.commands import ROOT

LIBRARY = (ROOT / "synthesis" / "library.sql").read_text(encoding="utf-8")

AWKWARD = """
CREATE TABLE "Order" ("Group" TEXT, "from" INTEGER, "Näme" TEXT, "class" TEXT, "50% off?" REAL, photo BLOB,
    PRIMARY KEY ("Group", "from"));
CREATE TABLE "line ""items\"\"" ("title" TEXT, "g" TEXT, "f" INTEGER, amount INTEGER, "row" TEXT,
    FOREIGN KEY (g, f) REFERENCES "order" ("Group", "from"));
CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, boss INTEGER REFERENCES staff, mail TEXT UNIQUE,
    team TEXT REFERENCES nowhere (x));
CREATE TABLE empty (id INTEGER PRIMARY KEY, name TEXT);
CREATE VIEW everyone AS SELECT * FROM staff;
CREATE TRIGGER audit AFTER UPDATE ON staff BEGIN DELETE FROM empty; END;
WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30)
INSERT INTO "Order" SELECT 'g' || (i % 3), i, 'Order {' || i || '}', 'c' || (i % 7), i / 8.0, x'00ff' FROM n;
INSERT INTO "line ""items\"\""
SELECT 'Part ' || ("from" % 15), "Group", "from", "from" * 7, 'r' || "from" FROM "Order";
UPDATE "line ""items\"\"" SET amount = 'unknown' WHERE f = 4;
INSERT INTO staff SELECT "from", 'Person ' || "from", "from" / 3, "from" || '@example.com', 't' FROM "Order";
"""


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


@pytest.fixture
def library(tmp_path):
    (tmp_path / "source").mkdir()
    return database(tmp_path / "source" / "my library?.sqlite", LIBRARY)


def test_a_database_gives_look_ups_and_single_row_changes_that_pass_check(library, tmp_path):
    report = gym_agents.synth_from_db(library, tmp_path / "world", tasks=60)
    tasks = load_world(tmp_path / "world").tasks
    assert report.tasks == len(tasks) == 60
    assert {task.type.split("_")[0] for task in tasks} == {"ask", "set", "delete"}
    assert all(len(task.changes) == (task.answer is None) for task in tasks)
    checked = gym_agents.check("ToolWorld-v0", options={"world": tmp_path / "world"})
    assert checked.ok, checked


def test_answers_agree_with_the_source(library, tmp_path):
    gym_agents.synth_from_db(library, tmp_path / "world", tasks=300, tables=["Books"])
    questions = [task for task in load_world(tmp_path / "world").tasks if task.answer]
    assert len(questions) > 10
    with closing(sqlite3.connect(library)) as connection:
        for task in questions:
            [column] = [name for name in ("shelf", "price", "copies") if name in task.request]
            query = f"SELECT {column} FROM books WHERE instr(?, '\"' || title || '\"')"
            assert connection.execute(query, [task.request]).fetchall() == [(task.answer.value,)]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_the_source_and_its_folder_are_left_as_they_were(library, tmp_path, journal):
    database(library, f"PRAGMA journal_mode = {journal}")
    before = library.read_bytes(), library.stat().st_mtime_ns, library.parent.stat().st_mtime_ns
    gym_agents.synth_from_db(library, tmp_path / "world")
    assert (library.read_bytes(), library.stat().st_mtime_ns, library.parent.stat().st_mtime_ns) == before


def test_rows_that_are_still_in_the_write_ahead_log_are_read(library):
    with closing(sqlite3.connect(library)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; INSERT INTO authors (name) VALUES ('Homer');")
        assert source.read_source(library).rows["authors"][-1]["name"] == "Homer"


def test_awkward_names_keys_and_values_are_handled_or_reported(tmp_path):
    report = gym_agents.synth_from_db(database(tmp_path / "odd.db", AWKWARD), tmp_path / "world", tasks=80)
    spec = load_world(tmp_path / "world").spec
    assert report.tasks == 80
    assert spec.table("order").key == ("group", "from_field")
    assert spec.table("line_items").key == ("row_id",)
    assert spec.table("line_items").references[0].columns == ("g", "f")
    assert spec.table("line_items").column("amount").type == "text"
    assert spec.table("staff").unique == (("mail",),)
    for part in ("view everyone", "trigger audit", "Order.photo", "to nowhere", "tools for empty"):
        assert any(part in line for line in report.left_out), part
    assert (
        gym_agents.evaluate(
            "ToolWorld-v0", "oracle", tmp_path / "run", options={"world": tmp_path / "world", "split": "all"}
        ).success_rate
        == 1
    )


def test_a_bad_source_is_refused_and_leaves_no_folder(library, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "cut.db").write_bytes(library.read_bytes()[:5000])
    cases = [
        ("no SQLite file", tmp_path / "missing.db", {}),
        ("not a SQLite database", tmp_path / "notes.txt", {}),
        ("cannot be read", tmp_path / "cut.db", {}),
        ("No task can be made", database(tmp_path / "bare.db", "CREATE TABLE t (x INTEGER)"), {}),
        ("Did you mean 'books'", library, {"tables": ["boks"]}),
    ]
    for message, path, options in cases:
        with pytest.raises(InputError, match=message):
            gym_agents.synth_from_db(path, tmp_path / "world", **options)
    monkeypatch.setattr(source, "MAX_ROWS", 30)
    with pytest.raises(InputError, match="more than 30 rows"):
        gym_agents.synth_from_db(library, tmp_path / "world")
    assert not (tmp_path / "world").exists()


def test_requests_keep_the_databases_own_words_and_blanks_do_not_spoil_a_type(tmp_path):
    script = """
    CREATE TABLE "Item(s)" (id INTEGER PRIMARY KEY, name TEXT, "price ($)" REAL NOT NULL, "price (€)" REAL);
    WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30)
    INSERT INTO "Item(s)" SELECT 9007199254740992 + i, 'Thing ' || i, iif(i = 3, '', i * 1.5), i / 4.0 FROM n;
    """
    gym_agents.synth_from_db(database(tmp_path / "items.db", script), tmp_path / "world", tasks=60)
    world = load_world(tmp_path / "world")
    assert [column.type for column in world.spec.tables[0].columns] == ["integer", "text", "real", "real"]
    requests = " ".join(task.request for task in world.tasks)
    assert "the price ($) of the item(s) with name" in requests and "price (€)" in requests
