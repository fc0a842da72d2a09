"""Worlds from the schemas that applications have, read as their owners would."""

import re

import pytest

import gym_agents
from gym_agents.synthesis.from_db.reading.copying import read_source
from gym_agents.synthesis.from_db.tools.links import entities_of
from gym_agents.worlds.folder import load_world

COUNTING = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)"

APP = f"""
CREATE TABLE users (id TEXT PRIMARY KEY, name TEXT, access_key TEXT, reset_token UUID, ssn TEXT);
CREATE TABLE payments (id TEXT PRIMARY KEY, user_id TEXT REFERENCES users, amount_cents INT, currency TEXT,
    paid_at TEXT);
CREATE TABLE todos (id INTEGER PRIMARY KEY, title TEXT, user_id TEXT REFERENCES users, done INT,
    is_public BOOLEAN, priority INT, hours REAL, created_at DATE);
CREATE TABLE schema_migrations (id INTEGER PRIMARY KEY, name TEXT, batch INT);
{COUNTING} INSERT INTO users
SELECT printf('%08x-aaaa-4bbb-8ccc-0123456789ab', i), 'User ' || i, 'hush', 'hush', 'hush'
    FROM n WHERE i <= 20;
{COUNTING} INSERT INTO payments SELECT printf('%08x-dddd-4bbb-8ccc-0123456789ab', i),
    printf('%08x-aaaa-4bbb-8ccc-0123456789ab', i % 20 + 1), i * 130, 'usd',
    date('2025-01-01', i || ' days') || 'T10:30:00Z' FROM n;
{COUNTING} INSERT INTO todos SELECT i, 'Chore ' || i, printf('%08x-aaaa-4bbb-8ccc-0123456789ab', i % 20 + 1),
    i % 2, i % 9 = 0, i % 2 + 1, i / 4.0, date('2025-01-01', i || ' days') FROM n;
"""


def saved(folder, script):
    (folder / "app.sql").write_text(script, encoding="utf-8")
    return folder / "app.sql"


def world_of(folder, script, **options):
    gym_agents.synth_from_db(saved(folder, script), folder / "world", **options)
    return load_world(folder / "world")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return world_of(tmp_path_factory.mktemp("app"), APP, tasks=150)


def matching(world, pattern):
    return [task.request for task in world.tasks if re.search(pattern, task.request)]


def test_nobody_dictates_a_uuid_or_a_timestamp_that_is_stored_as_text(app):
    assert matching(app, "the (latest|earliest) payment of the user")
    assert not matching(app, "0123456789ab|10:30|with the id|Give the id")


def test_secrets_and_migrations_are_left_out(app):
    assert [column.name for column in app.spec.table("users").columns] == ["id", "name"]
    assert "migration table schema_migrations" in app.spec.origin["left_out"]


def test_flags_units_and_people_are_spoken_of_as_people_do(app):
    for pattern in (
        "ark the todo .* as (not )?done",
        '"is public" flag',
        "amount in cents",
        "number of hours",
    ):
        assert matching(app, pattern), pattern
    assert matching(app, "^Who is the user of") and matching(app, "[Mm]ove .* to the user")
    assert not matching(
        app, r"[Ss]et the user of (all|those) (the todos of|with)|created date .*(to|should be) "
    )


def test_a_condition_needs_a_look_and_says_whose_value_changes(tmp_path):
    script = f"""
    CREATE TABLE tracks (id INTEGER PRIMARY KEY, name TEXT, price REAL, stars INT);
    CREATE TABLE sales (id INTEGER PRIMARY KEY, track_id INT REFERENCES tracks, price REAL);
    {COUNTING} INSERT INTO tracks SELECT i, 'Song ' || i, 1.5 * i, i % 2 + 4 FROM n;
    {COUNTING} INSERT INTO sales SELECT i, i % 20 + 1, 1.25 * i FROM n;
    """
    world = world_of(tmp_path, script, tasks=120, tables=["tracks", "sales"])
    counted = matching(world, "^Check how many sales")
    assert counted and all("set that track's " in request for request in counted)
    assert matching(world, "stars .* above 4,") and not matching(world, "stars .* above 5,")


def test_names_that_tools_cannot_spell_are_explained(tmp_path):
    script = f"""
    CREATE TABLE "客户" ("编号" INTEGER PRIMARY KEY, "姓名" TEXT, "余额" INT);
    CREATE TABLE "订单" (id INTEGER PRIMARY KEY, "买家" INT REFERENCES "客户", "Größe" INT, "Näme" INT);
    {COUNTING} INSERT INTO "客户" SELECT i, '王' || i, i * 7 FROM n;
    {COUNTING} INSERT INTO "订单" SELECT i, i % 20 + 1, i, i FROM n;
    """
    world = world_of(tmp_path, script, tasks=30)
    assert 'table stands for "客户"' in world.instructions and 'field_3 is "余额"' in world.instructions
    assert 'is the name of the "买家"' in world.instructions
    assert world.spec.table("table_2").column("grosse")
    assert not re.search("größe|näme", world.instructions)
    assert matching(world, "(all the|many|Among the) 订单 ") and not matching(world, "订单s")


def test_references_are_named_so_that_each_has_one_reading(tmp_path):
    script = """
    CREATE TABLE emp (id INTEGER PRIMARY KEY, name TEXT, boss INT REFERENCES emp);
    CREATE TABLE duel (id INTEGER PRIMARY KEY, a INT REFERENCES emp, b INT REFERENCES emp);
    """
    duel, employee = entities_of(read_source(saved(tmp_path, script)))
    assert [link.role for link in duel.parents] == ['"a" employee', '"b" employee']
    assert (employee.noun, employee.parents[0].field) == ("employee", "boss_name")


def test_an_order_that_is_known_by_a_code_stays_with_its_customer(tmp_path):
    script = """
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE orders (order_no TEXT PRIMARY KEY, customer_id INT REFERENCES customers, total REAL,
        currency TEXT);
    """
    world = world_of(tmp_path, script, tasks=5)
    [update] = [tool for tool in world.spec.tools if tool.name == "update_order"]
    assert [each.name for each in update.parameters] == ["order_no", "total", "currency"]
    currencies = {row["currency"] for row in read_source(tmp_path / "app.sql").rows["orders"]}
    assert {"USD", "EUR"} <= currencies


def test_a_tiny_world_calls_a_flag_a_flag(tmp_path):
    script = "CREATE TABLE todos (id INTEGER PRIMARY KEY, title TEXT, done BOOLEAN)"
    assert len(matching(world_of(tmp_path, script, tasks=5, tiny=True), 'the "done" flag')) == 5
