import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents.core.errors import InputError
from gym_agents.envs.sql.businesses import business_database, business_names
from tests.support.commands import ROOT, run


def made(**options):
    return gym_agents.make("SQL-v0", **options).unwrapped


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


def test_the_splits_share_no_database():
    train, test = (set(business_names(split)) for split in ("train", "test"))
    assert test
    assert not train & test


def test_thinned_copies_keep_every_reference_whole():
    for name in business_names("test"):
        for reader in business_database(name).thinned:
            with closing(reader._connect()) as connection:
                assert connection.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_supplied_database_is_split_by_gold_query(league):
    golds = []
    for split in ("train", "test"):
        env = made(database=league, split=split)
        golds.append({env.reset(seed=seed) and env.task.gold for seed in range(60)})
    assert min(map(len, golds)) > 20
    assert not golds[0] & golds[1]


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
    env, seed = made(database=ROOT / "synthesis" / "library.sql", difficulty="medium"), 1
    parts = [env.reset(seed=seed)[0]]
    for line in shown.splitlines():
        if line.startswith("agent_0> "):
            parts.append(f"{line}\n{env.step(line.removeprefix('agent_0> '))[0]}")
    assert "\n\n".join(parts) == shown.strip()
