import hashlib
import sqlite3
from contextlib import closing

import pytest

import gym_agents


@pytest.mark.parametrize("name", ["chinook", "northwind", "oracle_hr"])
def test_real_databases_give_questions_of_every_difficulty_and_stay_unchanged(reference_data, name):
    path = reference_data / "databases" / name / f"{name}.sqlite"
    before, levels = hashlib.sha256(path.read_bytes()).digest(), set()
    env = gym_agents.make("SQL-v0", database=path, split="all").unwrapped
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as plain:
        for seed in range(40):
            levels.add(env.reset(seed=seed)[1]["difficulty"])
            cells = plain.execute(env.task.gold).fetchone()
            first_row = " | ".join(
                str(float(f"{each:.12g}") if type(each) is float else each) for each in cells
            )
            assert first_row in env.step(env.oracle())[0]
            assert env.step(env.oracle())[1] == 1
    assert levels == {"easy", "medium", "hard", "extra"}
    assert hashlib.sha256(path.read_bytes()).digest() == before
