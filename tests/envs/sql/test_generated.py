import re
import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents.core.errors import InputError
from gym_agents.core.hashing import digest
from gym_agents.envs.sql.businesses import business_database, business_names
from gym_agents.envs.sql.clauses import without_each_condition
from tests.support.commands import ROOT, run


def made(**options):
    return gym_agents.make("SQL-v0", **options).unwrapped


@pytest.mark.long
def test_it_passes_check():
    report = gym_agents.check("SQL-v0", tasks=8)
    assert {each.status for each in report.checks} == {"passed"}, report.checks


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize(
    ("difficulty", "mark"), [("easy", "FROM"), ("medium", "JOIN"), ("hard", "GROUP BY"), ("extra", "(SELECT")]
)
def test_the_oracle_wins_and_spelling_out_the_rows_does_not(split, difficulty, mark):
    env = made(split=split, difficulty=difficulty)
    for seed in range(60):
        env.reset(seed=seed)
        assert mark in env.task.gold
        with closing(business_database(env.task.database).connect()) as plain:
            rows = plain.execute(env.task.gold).fetchall()
            literals = [
                [plain.execute("SELECT quote(?)", [cell]).fetchone()[0] for cell in row] for row in rows
            ]
        constant = "VALUES " + ", ".join(f"({', '.join(row)})" for row in literals)
        assert "right for these rows, but not" in env.fork().step(f"<answer>{constant}</answer>")[0]
        assert [env.step(env.oracle())[1] for _ in range(2)] == [0, 1]


def first_tasks(count, **options):
    env = made(**options)
    return [env.reset(seed=seed) and env.task for seed in range(count)]


@pytest.mark.parametrize(("split", "pinned"), [("train", "cbf982a43a43026b"), ("test", "d1f0cac7c9f3e032")])
def test_the_first_tasks_are_those_of_v0(split, pinned):
    env, shown = made(split=split), []
    for seed in range(40):
        shown += [env.reset(seed=seed)[0], env.task.gold]
        with closing(business_database(env.task.database).connect()) as plain:
            tables = business_database(env.task.database).tables
            shown += [plain.execute(f'SELECT * FROM "{name}" ORDER BY 1').fetchall() for name in tables]
    assert digest(repr(shown)) == pinned, (
        "SQL-v0's tasks changed, perhaps through the procedural patterns that make its databases. "
        "A change of tasks needs a new -vN."
    )


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_a_query_that_ignores_the_conditions_is_wrong(difficulty):
    env = made(difficulty=difficulty)
    for seed in range(60):
        env.reset(seed=seed)
        unfiltered, found = re.subn(r" WHERE .*?(?= GROUP BY |$)", "", env.task.gold)
        assert not found or env.step(f"<answer>{unfiltered}</answer>")[1] == 0, env.task.text


def test_each_condition_is_left_out_in_turn():
    query = "SELECT a FROM t WHERE b BETWEEN 1 AND 2 AND c IN (SELECT c FROM u WHERE d AND e) GROUP BY a"
    assert list(without_each_condition(query)) == [
        "SELECT a FROM t WHERE 1 AND c IN (SELECT c FROM u WHERE d AND e) GROUP BY a",
        "SELECT a FROM t WHERE b BETWEEN 1 AND 2 AND 1 GROUP BY a",
    ]


def test_two_conditions_read_as_english():
    texts = " ".join(task.text for task in first_tasks(200, difficulty="easy"))
    assert not re.search(r"whose [^.?]* and (placed|made|due|opened|with no) |started date", texts)


def test_the_splits_share_no_gold_query_in_any_order_of_conditions(league):
    for options in ({}, {"database": league}):
        train, test = (
            {frozenset(task.gold.split()) for task in first_tasks(150, split=split, **options)}
            for split in ("train", "test")
        )
        assert min(len(train), len(test)) > 20
        assert not train & test


def test_the_splits_share_no_database():
    train, test = (set(business_names(split)) for split in ("train", "test"))
    assert test
    assert not train & test


def test_thinned_copies_keep_every_reference_whole():
    for name in business_names("test"):
        for reader in business_database(name).thinned:
            with closing(reader._connect()) as connection:
                assert connection.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_database_with_nothing_to_ask_says_so(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "bare.db")) as connection:
        connection.execute("CREATE TABLE t(a)")
    with pytest.raises(InputError, match="give your own questions="):
        made(database=path)


def test_it_can_be_played_by_hand():
    played = run("play", "SQL-v0", "-o", "split=test", input="/oracle\n" * 2)
    assert "agent_0: solved, reward 1" in played.stdout


def test_the_transcript_in_the_docs_is_real():
    shown = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8").split("```")[1].split("\n", 2)[2]
    env, seed = made(database=ROOT / "synthesis" / "library.sql", difficulty="medium"), 0
    parts = [env.reset(seed=seed)[0]]
    for line in shown.splitlines():
        if line.startswith("agent_0> "):
            parts.append(f"{line}\n{env.step(line.removeprefix('agent_0> '))[0]}")
    assert "\n\n".join(parts) == shown.strip()
