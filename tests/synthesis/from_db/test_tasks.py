import re
import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import InvalidAction
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.folder import load_world
from tests.support.commands import ROOT

SHOP = ROOT / "synthesis" / "shop.sql"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("shop")
    assert gym_agents.synth_from_db(SHOP, out, tasks=300).tasks == 300
    return out


@pytest.fixture(scope="module")
def world(folder):
    return load_world(folder)


@pytest.fixture
def attempt(world):
    with closing(Attempt(world, next(task for task in world.tasks if not task.setup))) as made:
        yield made


def test_every_kind_of_task_is_made_and_fits_the_turn_limit(world):
    kinds = {re.sub("_(customer|product|order_line|order)$", "", task.type) for task in world.tasks}
    assert kinds >= {
        "ask",
        "count",
        "sum",
        "rank",
        "update",
        "adjust",
        "copy",
        "decide",
        "mark",
        "add",
        "delete",
    }
    assert kinds >= {"update_several", "mark_several", "delete_several"}
    assert 6 <= max(task.difficulty for task in world.tasks) <= 16


def test_answers_agree_with_plain_sql(world, folder):
    queries = {
        r"How many orders does customer (\w+) (\w+) have\?": """SELECT count(*) FROM orders
            JOIN customers c ON c.id = customer_id WHERE first_name = ? AND last_name = ?""",
        r"What is the combined quantity of the order lines in order (\d+)\?": """SELECT sum(quantity)
            FROM order_lines WHERE order_id = ?""",
        r"What is the combined shipping fee of the orders of customer (\w+) (\w+)\?": """SELECT
            sum(shipping_fee) / 100.0 FROM orders JOIN customers c ON c.id = customer_id
            WHERE first_name = ? AND last_name = ?""",
        r'Among the order lines for the product "(.*)", what is the highest quantity\?': """SELECT
            max(quantity) FROM order_lines JOIN products p ON p.id = product_id WHERE name = ?""",
    }
    with closing(sqlite3.connect(folder / "data.sqlite")) as data:
        pairs = [
            (data.execute(query, found.groups()).fetchone()[0], task.answer.value)
            for task in world.tasks
            for pattern, query in queries.items()
            if (found := re.fullmatch(pattern, task.request))
        ]
    assert len(pairs) >= 5 and all(wanted == given for wanted, given in pairs)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("update_customer", {"customer_id": 1, "credit_limit": 5000.01}, "between 100 and 5000"),
        ("update_customer", {"customer_id": 1, "tier": "tin"}, "one of: basic, silver, gold"),
        ("update_customer", {"customer_id": 1, "email": "nobody"}, "email LIKE"),
        ("update_customer", {"customer_id": 1}, "at least one value"),
        ("update_order", {"order_id": 1, "due_date": "1999-01-01"}, "on or after the order date"),
        ("add_product", {"name": "Rug", "price": 0, "units_in_stock": 1}, "price must be more than 0"),
        ("add_order_line", {"order_id": 1, "product_id": 9999, "quantity": 1}, "no such product"),
    ],
)
def test_checks_and_references_guard_the_tools(attempt, tool, arguments, message):
    with pytest.raises(InvalidAction, match=message):
        attempt.call(ToolCall(tool, arguments))
    assert attempt.database.changes() == []


def test_a_status_moves_one_step_at_a_time(world, attempt):
    query = "SELECT id FROM orders WHERE status = 'pending'"
    [order] = attempt.database.connection.execute(query).fetchone()
    for refused, allowed in (("shipped", "approved"), ("pending", "shipped"), ("cancelled", "delivered")):
        with pytest.raises(InvalidAction, match="cannot go"):
            attempt.call(ToolCall("set_order_status", {"order_id": order, "status": refused}))
        attempt.call(ToolCall("set_order_status", {"order_id": order, "status": allowed}))
    assert "pending to approved or cancelled; approved to shipped or cancelled" in world.instructions


def test_twins_differ_only_in_a_planted_state(world):
    forbidden = [task for task in world.tasks if task.refusal]
    assert {task.refusal for task in forbidden} == {"customer_inactive", "order_cancelled"}
    for task in forbidden:
        [twin] = [each for each in world.tasks if each.request == task.request and each.changes]
        assert (twin.split, twin.script, twin.difficulty) == (task.split, task.script, task.difficulty)
        assert [each.values for each in task.setup] in ([{"active": 0}], [{"status": "cancelled"}])


def test_no_row_is_changed_in_both_splits(world):
    rows = {"train": set(), "test": set()}
    for task in world.tasks:
        changes = (each for each in (*task.changes, *task.setup) if each.kind != "insert")
        rows[task.split] |= {(each.table, *each.key.values()) for each in changes}
    assert len(rows["test"]) > 20 and not rows["train"] & rows["test"]


def test_a_customer_holds_facts_back_and_some_change_their_mind(world):
    assert all(task.script.facts and re.search(r"\bI\b", task.script.opening) for task in world.tasks)
    changing = [fact for task in world.tasks for fact in task.script.facts if fact.at_first]
    assert len(changing) > 5 and all(fact.at_first != fact.text for fact in changing)


def test_a_look_up_by_name_uses_an_index(attempt):
    statements = []
    attempt.database.connection.set_trace_callback(statements.append)
    attempt.call(ToolCall("find_customers", {"last_name": "x' OR 1 --"}))
    attempt.database.connection.set_trace_callback(None)
    plan = attempt.database.connection.execute(f"EXPLAIN QUERY PLAN {statements[0]}").fetchall()
    assert "USING INDEX customers__by_last_name" in plan[0][3]


def test_the_chosen_tables_alone_are_changed_and_the_seed_fixes_the_files(tmp_path):
    for name in ("one", "two"):
        gym_agents.synth_from_db(SHOP, tmp_path / name, tasks=20, tables=["Orders"], seed=3)
    assert {each.table for task in load_world(tmp_path / "one").tasks for each in task.changes} == {"orders"}
    for path in (tmp_path / "one").iterdir():
        assert path.read_bytes() == (tmp_path / "two" / path.name).read_bytes()


def test_a_wide_schema_keeps_to_forty_tools_and_says_what_got_none(tmp_path):
    tables = (
        f"CREATE TABLE kind{letter} (id INTEGER PRIMARY KEY, name TEXT, price REAL);"
        for letter in "abcdefghijklmnopqrt"
    )
    (tmp_path / "wide.sql").write_text("".join(tables))
    report = gym_agents.synth_from_db(tmp_path / "wide.sql", tmp_path / "world", tasks=10)
    assert report.tools <= 40 and "tools for kindt (beyond 40 tools; see --table)" in report.left_out


def test_a_check_of_a_column_that_a_new_row_leaves_empty_does_not_refuse_it(tmp_path):
    script = "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, a INT CHECK (a > 2), b INT CHECK (b = 7))"
    (tmp_path / "t.sql").write_text(script)
    report = gym_agents.synth_from_db(tmp_path / "t.sql", tmp_path / "world", tasks=20)
    assert "add_t" in {task.type for task in load_world(tmp_path / "world").tasks}
    assert "a tool refuses the solution" not in report.reasons
