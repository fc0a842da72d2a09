import json

import pytest

import gym_agents
from gym_agents.core.errors import InputError

BY_GOALS = "SELECT name FROM players ORDER BY goals DESC"


@pytest.mark.parametrize(
    ("gold", "answer", "reward"),
    [
        ("SELECT id, name FROM players", "SELECT name, id FROM players ORDER BY id DESC", 1),
        ("SELECT id, 31 - id FROM players", "SELECT id, id FROM players", 0),
        ("SELECT name FROM players", "SELECT * FROM players", 0),
        ("SELECT name FROM players WHERE id > 3", "SELECT name FROM players", 0),
        ("SELECT DISTINCT team_id FROM players", "SELECT team_id FROM players", 0),
        ("SELECT team_id FROM players", "SELECT DISTINCT team_id FROM players", 0),
        (f"{BY_GOALS}; -- best first", f"{BY_GOALS}, id", 1),
        (BY_GOALS, f"{BY_GOALS}, id DESC", 1),
        (BY_GOALS, "SELECT name FROM players ORDER BY goals", 0),
        (f"{BY_GOALS} LIMIT 3", f"{BY_GOALS}, id DESC LIMIT 3", 1),
        (f"{BY_GOALS} LIMIT 1", "SELECT name FROM players WHERE goals = (SELECT max(goals) FROM players)", 1),
        (f"SELECT * FROM ({BY_GOALS}) WHERE name <> 'order by'", "SELECT name FROM players", 1),
        ("SELECT sum(goals) FROM players", "SELECT total(goals) FROM players", 1),
        ("SELECT avg(fee) FROM players", "SELECT sum(fee / 7) * 7 / count(*) FROM players", 1),
        ("SELECT avg(fee) FROM players", "SELECT round(avg(fee)) FROM players", 0),
        ("SELECT id + 10000000000 FROM players", "SELECT id + 10000000001 FROM players", 0),
        ("SELECT id FROM players", "SELECT CAST(id AS TEXT) FROM players", 0),
        ("SELECT id, note FROM players", "SELECT id, nullif(note, '') FROM players", 1),
        ("SELECT id, note FROM players", "SELECT id, ifnull(note, '') FROM players", 0),
        ("SELECT count(*) FROM players", "SELECT 30", 0),
        ("SELECT count(*) FROM players", "SELECT 30 FROM players LIMIT 1", 0),
    ],
)
def test_an_answer_is_graded_by_its_rows(asking, gold, answer, reward):
    assert asking(gold).step(f"<answer>{answer}</answer>")[1:3] == (reward, True)


def test_without_the_recheck_only_the_database_itself_counts(asking):
    assert asking(recheck=False).step("<solution>SELECT 30</solution>")[1] == 1


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ("SELECT name FROM players WHERE 0", "gives nothing"),
        ("SELECT max(id) FROM players WHERE 0", "gives nothing"),
        (f"{BY_GOALS} LIMIT 2", "more than one right answer"),
        ("SELECT name FROM players LIMIT 2", "more than one right answer"),
        ("SELECT nope FROM players", "no such column"),
        ("DELETE FROM players", "read-only"),
    ],
)
def test_a_gold_query_that_cannot_grade_is_named(asking, gold, cause):
    with pytest.raises(InputError, match=f"line 1: the gold query.*{cause}"):
        asking(gold)


def test_spider_and_bird_files_keep_their_splits(league, tmp_path, caplog):
    spider = {"db_id": "league", "question": "Teams?", "query": "SELECT name FROM teams", "sql": {"from": {}}}
    bird = {"db_id": "league", "question": "Goals?", "evidence": "Add up.", "difficulty": "simple"}
    (tmp_path / "train_spider.json").write_text(json.dumps([spider]), encoding="utf-8-sig")
    rows = [bird | {"SQL": "SELECT sum(goals) FROM players"}, bird | {"SQL": "SELECT 1 WHERE 0"}]
    (tmp_path / "dev.json").write_text(json.dumps(rows, indent=2))
    (tmp_path / "dev_tables.json").write_text("[{}]")
    for split, ending in {"train": "Teams?", "dev": "Goals?\nHint: Add up.", "test": "Add up."}.items():
        env = gym_agents.make("SQL-v0", database=league.parents[1], questions=tmp_path, split=split).unwrapped
        assert (env.num_tasks, env.reset(seed=0)[0].endswith(ending)) == (1, True)
        assert [env.step(env.oracle())[1] for _ in range(2)] == [0, 1]
    assert "1 of 2 questions cannot be graded" in caplog.text
    assert "dev.json, item 2" in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"question": "Which?", "db_id": "league"}, "line 1: the field 'sql' is missing"),
        ({"question": "Which?", "sql": "SELECT 1"}, "line 1: the field 'db_id' is missing"),
        ({"question": "Which?", "sql": "SELECT 1", "db_id": "../cup"}, "line 1: there is no database"),
    ],
)
def test_a_bad_question_is_named(league, tmp_path, row, message):
    (path := tmp_path / "questions.jsonl").write_text(json.dumps(row))
    with pytest.raises(InputError, match=message):
        gym_agents.make("SQL-v0", database=league.parents[1], questions=path, split="all")


def test_a_script_and_a_csv_folder_serve_as_the_database(asking, script, tmp_path):
    (path := tmp_path / "league.sql").write_text(script, encoding="utf-8-sig", newline="\r\n")
    (folder := tmp_path / "sheets").mkdir()
    (folder / "players.csv").write_text("id;name;fee\n1;Zoë;0,1\n2;Max;2,5\n", encoding="utf-8")
    for database in (path, folder):
        shown = asking(database=database).step("<sql>SELECT name, fee FROM players WHERE id = 1</sql>")[0]
        assert "\nZoë | 0.1\n" in shown


@pytest.mark.parametrize("content", [b"", b"not a database", b"SQLite format 3\x00" + b"\x07" * 200, None])
def test_a_bad_database_is_named(tmp_path, content):
    path = tmp_path / "bad.sqlite"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.sqlite"):
        gym_agents.make("SQL-v0", database=path)
