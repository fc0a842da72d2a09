import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.synthesis.from_db.reading import reflection, sampling
from gym_agents.synthesis.from_db.reading.copying import read_source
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


@pytest.mark.long
def test_a_database_gives_a_world_that_passes_check_and_is_resumed(library, tmp_path):
    report = gym_agents.synth_from_db(library, tmp_path / "world", tasks=60)
    assert (report.tasks, report.test_tasks) == (60, 12)
    checked = gym_agents.check("ToolWorld-v0", options={"world": tmp_path / "world"}, tasks=10)
    assert checked.ok, checked
    assert gym_agents.synth_from_db(library, tmp_path / "world", tasks=60) == report
    database(library, "UPDATE books SET copies = 99 WHERE id = 1")
    with pytest.raises(InputError, match="other settings: source"):
        gym_agents.synth_from_db(library, tmp_path / "world", tasks=60)


def test_a_sqlite_url_is_the_file(tmp_path):
    path = database(tmp_path / "library.db", LIBRARY)
    assert read_source(f"sqlite:///{path}").rows == read_source(path).rows


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_the_source_and_its_folder_are_left_as_they_were(library, tmp_path, journal):
    database(library, f"PRAGMA journal_mode = {journal}")
    before = library.read_bytes(), library.stat().st_mtime_ns, library.parent.stat().st_mtime_ns
    gym_agents.synth_from_db(library, tmp_path / "world")
    assert (library.read_bytes(), library.stat().st_mtime_ns, library.parent.stat().st_mtime_ns) == before


def test_rows_that_are_still_in_the_write_ahead_log_are_read(library):
    with closing(sqlite3.connect(library)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; INSERT INTO authors (name) VALUES ('Homer');")
        assert read_source(library).rows["authors"][-1]["name"] == "Homer"


def test_awkward_names_keys_and_values_are_handled_or_reported(tmp_path):
    report = gym_agents.synth_from_db(database(tmp_path / "odd.db", AWKWARD), tmp_path / "world", tasks=80)
    spec = load_world(tmp_path / "world").spec
    assert report.tasks == 80
    assert spec.table("order").key == ("group", "from_field")
    assert spec.table("line_items").key == ("row_id",)
    assert spec.table("line_items").references[0].columns == ("g", "f")
    assert spec.table("line_items").column("amount").type == "text"
    assert spec.table("staff").unique == (("mail",),)
    for part in (
        "view everyone",
        "trigger audit",
        "Order.photo",
        "to nowhere",
        "tools for empty",
        "no row of staff (2)",
    ):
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
    monkeypatch.setattr(sampling, "MAX_ROWS", 30)
    with pytest.raises(InputError, match=r"more than 30 rows.*--rows"):
        gym_agents.synth_from_db(library, tmp_path / "world")
    monkeypatch.setattr(reflection, "MAX_TABLES", 1)
    with pytest.raises(InputError, match=r"2 tables\. The limit is 1"):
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
    assert [column.type for column in world.spec.tables[0].columns] == ["integer", "text", "money", "money"]
    requests = " ".join(task.request for task in world.tasks)
    assert "the price ($) of the item(s) " in requests and "price (€)" in requests


def test_references_to_unique_columns_lead_to_the_same_rows(tmp_path):
    script = """
    CREATE TABLE land (id INTEGER PRIMARY KEY, code TEXT UNIQUE);
    CREATE TABLE part (id INTEGER PRIMARY KEY, sku TEXT UNIQUE, made_in TEXT REFERENCES land (code));
    CREATE TABLE sale (part_id TEXT REFERENCES part, gift TEXT REFERENCES part (sku));
    INSERT INTO land VALUES (1, 'NO'), (2, 'PE');
    INSERT INTO part VALUES (7, 'A-1', 'PE'), (8, 'B-2', 'XX');
    INSERT INTO sale VALUES ('7', 'B-2');
    """
    source = read_source(database(tmp_path / "parts.db", script))
    assert source.tables["land"].key == ("code",)
    assert [row["made_in"] for row in source.rows["part"]] == ["PE", None]
    assert source.rows["sale"] == [{"row_id": 1, "part_id": 7, "gift_id": 8}]
    assert [each.table for each in source.tables["sale"].references] == ["part", "part"]


LARGE = """
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, boss INTEGER REFERENCES people);
CREATE TABLE sales (shop TEXT, number INTEGER, seller INTEGER REFERENCES people, PRIMARY KEY (shop, number));
CREATE TABLE refunds (shop TEXT, number INTEGER, amount REAL, FOREIGN KEY (shop, number) REFERENCES sales);
CREATE TABLE visits (id INTEGER PRIMARY KEY, guest INTEGER REFERENCES people);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
INSERT INTO people SELECT i, 'P' || i, nullif(i / 7, 0) FROM n;
INSERT INTO sales SELECT 's' || (id % 9), id, id * 31 % 30000 + 1 FROM people;
INSERT INTO refunds SELECT shop, number, number / 4.0 FROM sales;
INSERT INTO visits SELECT id, 30001 - id FROM people;
"""


def test_a_large_source_is_sampled_with_its_references_whole(tmp_path, monkeypatch):
    path = database(tmp_path / "large.db", LARGE)
    monkeypatch.setattr(sampling, "MAX_ROWS", 3000)  # It counts every row that is kept.
    source = read_source(path, rows=200, seed=1)
    people = {row["id"]: row for row in source.rows["people"]}
    sales = {(row["shop"], row["number"]): row for row in source.rows["sales"]}
    assert len(source.rows["refunds"]) == len(source.rows["visits"]) == 200
    assert all(sales[row["shop"], row["number"]]["seller"] in people for row in source.rows["refunds"])
    assert all(row["boss"] == (number // 7 or None) for number, row in people.items())
    assert max(row["id"] for row in source.rows["visits"]) > 25000
    assert not any("point to no row" in line for line in source.left_out)
    assert "the rows of visits beyond a sample of 200" in source.left_out
    assert source.rows == read_source(path, rows=200, seed=1).rows != read_source(path, rows=200, seed=2).rows
