import importlib.util
import json
import sys
from unittest.mock import Mock

import pytest
import sqlalchemy as sql

import gym_agents
from gym_agents import InputError
from gym_agents.synthesis.from_db.reading.copying import read_source
from gym_agents.synthesis.from_db.reading.opening import open_source, shown_location
from tests.support.postgres import PASSWORD, running_postgres

SCRIPT = """
CREATE SCHEMA sales;
CREATE TYPE sales.stage AS ENUM ('open', 'approved', 'closed');
CREATE DOMAIN cash AS NUMERIC(8, 2);
CREATE TABLE "user" (id UUID PRIMARY KEY, name VARCHAR(30) NOT NULL UNIQUE, tags TEXT[], profile JSONB,
    photo BYTEA, "Is Active" BOOLEAN, seen TIMESTAMPTZ, password_hash TEXT, "50% off" REAL,
    plan VARCHAR(9) CHECK (plan IN ('free', 'paid')));
CREATE TABLE sales."user" (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name TEXT);
CREATE TABLE sales.deal (id SERIAL PRIMARY KEY, owner_id UUID NOT NULL REFERENCES "user", stage sales.stage,
    amount cash, CHECK (amount > -5 AND amount <= 9000.5), due DATE);
CREATE VIEW sales.big AS SELECT * FROM sales.deal;
CREATE FUNCTION nothing() RETURNS trigger AS $$ BEGIN RETURN NEW; END; $$ LANGUAGE plpgsql;
CREATE TRIGGER touch BEFORE UPDATE ON sales.deal FOR EACH ROW EXECUTE FUNCTION nothing();
INSERT INTO "user" SELECT md5(i::text)::uuid, E'Zo\\u00eb ' || i, ARRAY['a', 'b c'],
    '{"n": "x\\ty"}', '\\x00ff',
    i % 5 > 0, '2024-03-01 10:30+02', 'hunter2', 0.5, 'free' FROM generate_series(1, 300) i;
INSERT INTO sales."user" (name) VALUES (E'O''Neill\\t;');
INSERT INTO sales.deal (owner_id, stage, amount, due)
SELECT md5((i % 300 + 1)::text)::uuid, (enum_range(NULL::sales.stage))[i % 3 + 1],
    i * 1.25, DATE '2025-01-01' + i
FROM generate_series(1, 900) i;
CREATE ROLE guest LOGIN PASSWORD 'guest';
GRANT SELECT ON "user" TO guest;
"""


@pytest.fixture(scope="module")
def server():
    with running_postgres() as postgres:
        postgres.create("crm", SCRIPT)
        yield postgres


def test_postgres_types_schemas_and_checks_are_kept_or_reported(server):
    source = read_source(server.url("crm"))
    assert sorted(source.tables) == ["deal", "public_user", "sales_user"]
    user = next(row for row in source.rows["public_user"] if row["name"] == "Zoë 1")
    assert user["id"] == "c4ca4238-a0b9-2382-0dcc-509a6f75849b"
    assert (json.loads(user["tags"]), json.loads(user["profile"])) == (["a", "b c"], {"n": "x\ty"})
    assert (user["is_active"], user["seen"]) == (1, "2024-03-01 08:30:00+00")
    assert source.rows["deal"][0]["amount"] == 125
    assert source.tables["deal"].column("stage").choices == ("open", "approved", "closed")
    assert source.tables["deal"].references[0].table == "public_user"
    assert source.tables["public_user"].column("plan").choices == ("free", "paid")
    assert source.tables["public_user"].unique == (("name",),)
    assert [each.expression for each in source.checks["deal"]] == [
        "((row.amount > -500) and (row.amount <= 900050))"
    ]
    assert [line.split(" (")[0] for line in source.left_out] == [
        "trigger touch",
        "view big",
        "column public.user.password_hash",
        "column public.user.photo",
    ]


@pytest.mark.parametrize("options", [[], ["--inserts"], ["--column-inserts", "--clean"]])
def test_a_dump_gives_the_same_tables_and_rows_as_the_server(server, tmp_path, options):
    live, dumped = (
        read_source(server.url("crm")),
        read_source(server.dump("crm", tmp_path / "crm.sql", *options)),
    )
    assert dumped.checks["deal"] == live.checks["deal"]
    for own, other in (("deal", "deal"), ("user", "public_user"), ("sales_user", "sales_user")):
        assert dumped.tables[own].columns == live.tables[other].columns
        assert sorted(dumped.rows[own], key=lambda row: row["id"]) == live.rows[other]
    assert dumped.tables["deal"].references[0].table == "user"


def test_a_sample_follows_uuid_references_and_repeats(server):
    source = read_source(server.url("crm"), rows=40)
    assert len(source.rows["deal"]) == 40 and len(source.rows["public_user"]) < 100
    assert {row["owner_id"] for row in source.rows["deal"]} <= {
        row["id"] for row in source.rows["public_user"]
    }
    assert source.rows == read_source(server.url("crm"), rows=40).rows
    alone = read_source(server.url("crm", "guest", "guest"), rows=40)
    assert len(alone.rows["user"]) == 40 and "unreadable table deal" in alone.left_out


def test_the_transaction_cannot_write(server):
    with pytest.raises(InputError, match="read-only transaction"), open_source(server.url("crm")) as opened:
        opened.connection.execute(sql.text("DELETE FROM sales.deal"))


def test_the_password_reaches_no_file_report_or_message(server, tmp_path):
    report = gym_agents.synth_from_db(server.url("crm"), tmp_path / "world", tasks=40)
    written = b"".join(path.read_bytes() for path in (tmp_path / "world").iterdir())
    assert report.tasks == 40 and PASSWORD not in f"{report}{written}" and b"hunter2" not in written
    faulty = {
        "authentication failed": server.url("crm", password=f"{PASSWORD}2"),
        "does not exist": server.url("nowhere").replace(f":{PASSWORD}", "") + f"?password={PASSWORD}",
        "%40": server.url("crm", password=f"a@{PASSWORD}"),
        "not a valid URL": server.url("crm").replace("//", "/"),
        "Can't load plugin": server.url("crm").replace("postgresql", "postgresql+odd"),
    }
    for message, url in faulty.items():
        with pytest.raises(InputError, match=message) as caught:
            gym_agents.synth_from_db(url, tmp_path / "other")
        assert PASSWORD not in str(caught.value) and "\n" not in str(caught.value)
    assert not (tmp_path / "other").exists()
    assert shown_location(server.url("crm")) == f"postgresql://gym@127.0.0.1:{server.port}/crm"


def test_a_missing_driver_gives_the_install_command(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "pg8000", None)
    with pytest.raises(InputError, match=r"pip install pg8000$"):
        read_source(server.url("crm").replace("postgresql", "postgresql+pg8000"))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[postgres\]"'):
        read_source(server.url("crm"))


@pytest.mark.long
def test_the_quickstart_takes_a_url_and_writes_no_password(server, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module("gym_agents.trainers.quickstart")
    # The source plays no part once the world is made, so the job is stopped at its first benchmark.
    monkeypatch.setattr(module, "evaluate", Mock(side_effect=InterruptedError))
    with pytest.raises(InterruptedError):
        gym_agents.quickstart(db=server.url("crm"), overrides=[f"model={tiny_model}"])
    files = [path for path in (tmp_path / "runs" / "quickstart-crm").rglob("*") if path.is_file()]
    assert {"quickstart.json", "tasks.jsonl"} <= {path.name for path in files}
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)
