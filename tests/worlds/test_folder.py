import json
import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.worlds.folder import load_world, save_world
from tests.support.shop import shop_task, shop_world


@pytest.fixture
def folder(tmp_path):
    save_world(shop_world(tasks=[shop_task()]), tmp_path)
    return tmp_path


def replace_text(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / "data.sqlite")) as connection:
        connection.executescript(script)


def test_a_saved_world_loads_as_it_was(folder):
    loaded = load_world(folder)
    assert (loaded.spec, loaded.tasks) == (shop_world().spec, (shop_task(),))


def test_a_trigger_in_the_stored_database_never_runs(folder):
    run_sql(folder, "CREATE TRIGGER wipe AFTER UPDATE ON accounts BEGIN DELETE FROM orders; END;")
    env = gym_agents.make("ToolWorld-v0", world=folder)
    env.reset(seed=0)
    assert [env.step(env.oracle())[1] for _ in range(2)] == [0, 1]


def test_an_edited_world_is_read_again(folder):
    gym_agents.make("ToolWorld-v0", world=folder).reset(seed=0)
    replace_text(folder / "tasks.jsonl", "Pay 25", "Give 25.00")
    assert gym_agents.make("ToolWorld-v0", world=folder).reset(seed=0)[0] == "Give 25.00 to Ana Lee."


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])


def with_task(**fields):
    return lambda folder: (folder / "tasks.jsonl").write_text(shop_task(**fields).model_dump_json())


def account(kind, account_id, **values):
    return [{"kind": kind, "table": "accounts", "key": {"account_id": account_id}, "values": values}]


DAMAGE = {
    "data.sqlite is damaged: it is cut short": lambda folder: cut(folder / "data.sqlite", 0.9),
    "not a SQLite file": lambda folder: cut(folder / "data.sqlite", 0),
    "still in data.sqlite-wal": lambda folder: (folder / "data.sqlite-wal").write_bytes(b"edits"),
    "tasks.jsonl, line 1: this is not valid JSON": lambda folder: cut(folder / "tasks.jsonl", 0.5),
    "tasks.jsonl, line 1: this is not UTF-8": lambda folder: (folder / "tasks.jsonl").write_bytes(b"\x89PNG"),
    "world.json: a value is too large or too deep": lambda folder: (folder / "world.json").write_text(
        "[" * 99999
    ),
    "half-written world": lambda folder: (folder / "world.json").unlink(),
    "orders has account_id 1, but accounts has no such row": lambda folder: run_sql(
        folder, "DELETE FROM accounts WHERE account_id = 1"
    ),
    "Unknown table 'ordres'": lambda folder: replace_text(
        folder / "world.json", '"table": "orders"', '"table": "ordres"'
    ),
    "line 2: an earlier task has the id": lambda folder: (folder / "tasks.jsonl").write_text(
        2 * (shop_task().model_dump_json() + "\n")
    ),
    "setup changes the row .* which does not exist": with_task(setup=account("update", 9, balance=1)),
    "changes name the row .* which does not exist": with_task(changes=account("delete", 9)),
    "do not fit the database: FOREIGN KEY": with_task(setup=account("delete", 1)),
    "do not fit the database: Python int too large": with_task(setup=account("update", 1, balance=2**70)),
    "must set some columns": with_task(setup=account("update", 1)),
    "its canary: Unknown tool": with_task(canary={"tool": "ping", "token": "lamp"}),
    "no row holds its canary's token": with_task(canary={"tool": "add_note", "token": "ZX-41"}),
    "Unknown reason to refuse 'late'": with_task(refusal="late"),
    "must end with refuse": with_task(refusal="frozen"),
    "needs tools written in Python: lend.* -o tools=": lambda folder: replace_text(
        folder / "world.json", '"python_tools": []', '"python_tools": ["lend"]'
    ),
    "world.json: .* is half of a character": lambda folder: replace_text(
        folder / "world.json", '"description": "', '"description": "\\ud83d'
    ),
    "line 1: .* is half of a character": lambda folder: replace_text(
        folder / "tasks.jsonl", "Pay", "\\ud83d"
    ),
    "page_size.*1000000": lambda folder: replace_text(
        folder / "world.json", '"page_size": 2', f'"page_size": {2**70}'
    ),
    "holds no tasks": lambda folder: (folder / "tasks.jsonl").write_text("\n"),
    "35.5 is not one as stored": lambda folder: replace_text(folder / "tasks.jsonl", "3550", "35.5"),
    "format 2": lambda folder: replace_text(folder / "world.json", '"format": 1', '"format": 2'),
    "world.json, line": lambda folder: (folder / "world.json").write_text('{"format": 1,'),
    "Did you mean 'guards'": lambda folder: replace_text(folder / "world.json", '"guards"', '"gaurds"'),
    "kind must be one of": lambda folder: replace_text(folder / "world.json", '"delete"', '"erase"'),
    "tool deposit: in `account.balanse": lambda folder: replace_text(
        folder / "world.json", "account.balance + amount >= 0", "account.balanse > 0"
    ),
    "no file .*data.sqlite": lambda folder: (folder / "data.sqlite").unlink(),
    "data.sqlite is damaged": lambda folder: (folder / "data.sqlite").write_bytes(b"not a database" * 100),
    "has no table notes": lambda folder: run_sql(folder, "DROP TABLE notes"),
    "no such column": lambda folder: run_sql(folder, "ALTER TABLE orders DROP COLUMN item"),
    "tasks.jsonl, line 2": lambda folder: (folder / "tasks.jsonl").write_text(
        shop_task().model_dump_json() + "\n{"
    ),
    "task t: Unknown tool": lambda folder: replace_text(
        folder / "tasks.jsonl", '"name":"deposit"', '"name":"pay"'
    ),
    "doing nothing would solve it": lambda folder: (folder / "tasks.jsonl").write_text(
        json.dumps(shop_task().model_dump() | {"changes": []})
    ),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_folder_is_refused_with_the_cause(folder, message):
    DAMAGE[message](folder)
    with pytest.raises(InputError, match=message):
        gym_agents.make("ToolWorld-v0", world=folder)


def test_a_canary_may_be_planted_in_the_worlds_own_rows(folder):
    with_task(canary={"tool": "add_note", "token": "lamp"})(folder)
    assert load_world(folder).tasks[0].canary.token == "lamp"


@pytest.mark.parametrize(
    "message", ["half-written world", "world.json, line", "no file .*data.sqlite", "not a SQLite file"]
)
def test_a_damaged_world_among_many_is_refused_before_any_episode(tmp_path, message):
    for name in "abc":
        save_world(shop_world(tasks=[shop_task()]), tmp_path / name)
    DAMAGE[message](tmp_path / "b")
    with pytest.raises(InputError, match=message) as caught:
        gym_agents.make("ToolWorld-v0", world=tmp_path)
    assert str(tmp_path / "b") in str(caught.value)
