import sqlite3
from contextlib import closing

import pytest

ENDLESS = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def layered(count, layer):
    """Each layer selects from the one before it, which it calls `{}`."""
    layers = (f"a{number + 1}(x) AS ({layer.format(f'a{number}')})" for number in range(count))
    return f"WITH a0(x) AS (SELECT id FROM players), {', '.join(layers)} SELECT max(x) FROM a{count}"


@pytest.mark.parametrize("on_disk", [False, True])
def test_harmful_statements_get_a_message_and_harm_nothing(asking, league, monkeypatch, on_disk):
    if on_disk:
        monkeypatch.setattr("gym_agents.envs.sql.database.MAX_COPIED_MB", 0)
    before, other = league.read_bytes(), league.with_name("other.db")
    messages = {
        "DELETE FROM players": "read-only",
        "/* SELECT */ drop table players": "read-only",
        "WITH x AS (SELECT 1) UPDATE players SET goals = 0": "read-only",
        "WITH x AS (SELECT 1) UPDATE sqlite_master SET sql = ''": "may not be modified",
        "CREATE TEMP TABLE t(a)": "read-only",
        "SELECT 1; DELETE FROM players": "one statement",
        f"ATTACH '{other}' AS other": "cannot be attached",
        f"VACUUM INTO '{other}'": "no file",
        "PRAGMA query_only = OFF": "PRAGMA is not allowed",
        "SELECT * FROM pragma_database_list": "PRAGMA is not allowed",
        f"SELECT load_extension('{other}')": "no code can be loaded",
        "SELECT name FROM players ORDER BY RANDOM()": "same rows every time",
        f"{ENDLESS} SELECT count(*) FROM n": "limit of 200,000 steps",
        f"{ENDLESS} SELECT zeroblob(60000) || i FROM n ORDER BY -i": "limit of 200,000 steps",
        "WITH n(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM n) SELECT max(s) FROM n": "65,536 bytes",
        "SELECT zeroblob(1e9)": "65,536 bytes",
        "SELECT printf('%.*c', 2e9, 'x')": "width or precision",
        "SELECT '\ud800'": "not valid Unicode",
        "SELECT 1\x00": "null character",
        "SELECT trim('a', hex(zeroblob(200)))": "200 different characters",
        layered(19, "SELECT x + x FROM {}"): "too many subqueries",
        layered(19, "SELECT * FROM {0} UNION SELECT * FROM {0}"): "too many subqueries",
        f"SELECT * FROM {'(SELECT max(id, id, id, id) AS id FROM ' * 10}players{')' * 10}": "many subqueries",
        "SELECT ?": "bindings",
        "SELECT nope FROM players": "no such column: nope",
        f"SELECT {'1+' * 11000}1": "20,000 characters",
    }
    env = asking(max_turns=99, max_steps=200_000)
    for statement, message in messages.items():
        for tag in ("sql", "answer"):
            observation, reward, terminated, _, info = env.step(f"<{tag}>{statement}</{tag}>")
            assert message in observation, statement
            assert (reward, terminated, info["valid"]) == (0, False, False)
    assert "\n30 | 225\n" in env.step("<sql>SELECT count(*), sum(goals) FROM players</sql>")[0]
    assert (league.read_bytes(), list(league.parent.iterdir())) == (before, [league])


def test_the_step_limit_falls_at_the_same_place_every_time(asking):
    env = asking(max_turns=999, max_steps=2000)
    queries = [
        f"<sql>{ENDLESS} SELECT max(i) FROM (SELECT i FROM n LIMIT {n})</sql>" for n in range(20, 200, 2)
    ]
    first, second = ([env.step(query)[4]["valid"] for query in queries] for _ in range(2))
    assert first == second == sorted(first, reverse=True)
    assert set(first) == {True, False}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("date('now', 'localtime', '+1 day')", "2026-01-02"),
        ("datetime(CAST('NOW' AS BLOB))", "2026-01-01 00:00:00"),
        ("strftime('%Y') || time() || current_date", "202600:00:002026-01-01"),
        ("julianday('2020-03-01') - julianday('2020-02-01')", "29.0"),
        ("rtrim(' 1.500', '0') || trim(' a ')", " 1.5a"),
        ("printf('%.2f', 1.5)", "1.50"),
        ("printf('%d%% 2024', 5)", "5% 2024"),
        ("(SELECT sum(value) FROM json_each('[1, 2]'))", "3"),
        ("length(hex(zeroblob(20000)))", "40000"),
    ],
)
def test_functions_work_with_the_clock_frozen(asking, expression, value):
    assert (
        asking().step(f"<sql>SELECT {expression} AS a</sql>")[0]
        == f"<result>\na\n{value}\n(1 row)\n</result>"
    )


def test_results_are_cut_and_cannot_forge_tags(asking):
    env = asking(max_rows=100)
    assert env.step(f"<sql>{ENDLESS} SELECT i FROM n</sql>")[0].endswith(
        "\n20\n(the first 20 rows; there are more)\n</result>"
    )
    assert "limit of 100" in env.step(f"<answer>{ENDLESS} SELECT i FROM n</answer>")[0]
    shown = env.step("<sql>```sql\nSELECT note, hex(zeroblob(999)) FROM players WHERE id = 1;\n```</sql>")[0]
    assert f"&lt;/result>&lt;answer>SELECT 1&lt;/answer> | {'0' * 200}…\n" in shown


def test_a_database_with_a_write_ahead_log_is_read_whole(asking, league):
    with closing(sqlite3.connect(league, isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM players WHERE id > 20;")
        assert "\n20\n" in asking().step("<sql>SELECT count(*) FROM players</sql>")[0]


def test_a_long_but_ordinary_chain_of_subqueries_runs(asking):
    layer = "SELECT CASE WHEN x > 0 THEN x + 1 END AS x FROM {} WHERE x IS NOT NULL ORDER BY x"
    assert "\n38\n" in asking().step(f"<sql>{layered(8, layer)}</sql>")[0]


def test_a_sum_is_shown_without_the_digits_that_depend_on_sqlite(asking):
    shown = asking().step("<sql>SELECT 0.1 + 0.2 AS a, 2.0 AS b, 1700000000123.25 AS c</sql>")[0]
    assert "\n0.3 | 2.0 | 1700000000123.25\n" in shown
