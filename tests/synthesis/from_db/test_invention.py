import re
import sqlite3
from contextlib import closing

import gym_agents
from gym_agents.synthesis.from_db.reading.copying import read_source

SCHEMA = """
CREATE TABLE store (id INTEGER PRIMARY KEY, name VARCHAR(9) NOT NULL UNIQUE,
    boss INTEGER NOT NULL UNIQUE REFERENCES clerk, code TEXT CHECK (length(code) = 3));
CREATE TABLE clerk (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, mentor INTEGER REFERENCES clerk,
    store_id INTEGER NOT NULL REFERENCES store, age INTEGER CHECK (age BETWEEN 900 AND 905),
    CHECK (mentor <> id));
CREATE TABLE till (store_id INTEGER REFERENCES store, number INTEGER, PRIMARY KEY (store_id, number));
CREATE TABLE sale (store_id INTEGER, till INTEGER, id INTEGER,
    quantity INTEGER NOT NULL CHECK (quantity > 35),
    price NUMERIC(6, 2) NOT NULL, total NUMERIC(9, 2) NOT NULL CHECK (total = quantity * price),
    opened DATE, closed_on DATE, kind TEXT CHECK (kind = 'cash' OR kind = 'card'), CHECK (opened > closed_on),
    PRIMARY KEY (store_id, till, id), FOREIGN KEY (store_id, till) REFERENCES till);
"""


def read(tmp_path, script, **options):
    (tmp_path / "schema.sql").write_text(script)
    return read_source(tmp_path / "schema.sql", **options)


def test_invented_rows_load_into_the_schema_itself(tmp_path):
    source = read(tmp_path, SCHEMA)
    assert source.left_out == [] and min(map(len, source.rows.values())) >= 8
    assert max(len(row["name"]) for row in source.rows["store"]) <= 9
    with closing(sqlite3.connect(":memory:")) as original:
        # Money goes in as cents, which keeps the formula exact.
        original.executescript(SCHEMA)
        for name, rows in source.rows.items():
            original.executemany(
                f"INSERT INTO {name} VALUES ({', '.join(f':{each}' for each in rows[0])})", rows
            )
        assert original.execute("PRAGMA foreign_key_check").fetchall() == []


def test_the_seed_fixes_the_invented_rows(tmp_path):
    script = "CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, price REAL)"
    assert read(tmp_path, script).rows == read(tmp_path, script).rows != read(tmp_path, script, seed=1).rows


def test_long_names_and_negated_checks_give_a_world(tmp_path):
    name = "a_name_that_goes_on_for_very_long"
    source = read(
        tmp_path,
        f"""CREATE TABLE {name}_stock (id INTEGER PRIMARY KEY, {name}_status TEXT,
        none INT CHECK (none IN ()),
        size INT CHECK (size NOT BETWEEN 3 AND 400), note TEXT CHECK (note NOT LIKE '%issues%'))""",
    )
    [rows] = source.rows.values()
    assert all(not 3 <= row["size"] <= 400 and "issues" not in row["note"].lower() for row in rows)
    assert gym_agents.synth_from_db(tmp_path / "schema.sql", tmp_path / "world", tasks=10).tasks == 10


def test_checks_that_cannot_be_kept_or_translated_are_reported(tmp_path):
    source = read(
        tmp_path, "CREATE TABLE t (a INT NOT NULL CHECK (a > 5 AND a < 2), b TEXT CHECK (b GLOB 'x*'))"
    )
    assert source.rows["t"] and not source.checks["t"]
    assert source.left_out == [
        "CHECK (b GLOB 'x*') of t (it cannot be translated)",
        "a CHECK of t that some rows break: The a must be more than 5 and less than 2.",
    ]


def test_schema_only_copies_no_value_anywhere(tmp_path):
    script = """
    CREATE TABLE patients (id INTEGER PRIMARY KEY, name TEXT, status TEXT, fee NUMERIC(8, 2), born DATE);
    WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
    INSERT INTO patients SELECT 987654000 + i, 'Qxz ' || i, 'qxz' || (i % 3), 987654.25, '1887-03-04' FROM n;
    """
    (tmp_path / "clinic.sql").write_text(script)
    for schema_only in (True, False):
        out = tmp_path / str(schema_only)
        assert (
            gym_agents.synth_from_db(tmp_path / "clinic.sql", out, tasks=30, schema_only=schema_only).tasks
            == 30
        )
        written = b"".join(path.read_bytes() for path in out.iterdir())
        assert bool(re.search(rb"(?i)qxz|987654|1887-", written)) != schema_only
