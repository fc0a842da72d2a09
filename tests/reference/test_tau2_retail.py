"""Every expected value is read from the recordings of the original environment."""

import functools
import hashlib
import json
from collections import defaultdict
from contextlib import closing

import pytest

import gym_agents
from gym_agents import InvalidAction, ToolCall
from gym_agents.worlds.attempt import Attempt

ADDRESS = ("address1", "address2", "city", "country", "state", "zip")
LISTS = {"exchange_items": "exchange", "exchange_new_items": "exchange", "return_items": "return"}

parsed = functools.cache(json.loads)


@pytest.fixture(scope="module")
def data(reference_data):
    return reference_data / "tau2-retail"


def read(data, name):
    return json.loads((data / name).read_text(encoding="utf-8"))


def tasks_of(data, **options):
    env = gym_agents.make("Tau2Retail-v0", data=data, **{"split": "all"} | options)
    env.reset(seed=0)
    world, _ = env.locate()
    return env, world, {task.id: task for task in world.tasks}


def dump(connection):
    """Put the whole database back into the original's shape, without the tools' own code."""

    def rows(table, owner=None):
        order = "rowid" if table == "products" else "position"
        cursor = connection.execute(f"SELECT * FROM {table} ORDER BY {order}")
        names, grouped = [each[0] for each in cursor.description], defaultdict(list)
        for values in cursor:
            row = dict(zip(names, values, strict=True))
            row.pop("position", None)
            row |= {name: parsed(row[name]) for name in ("options", "tracking_id", "item_ids") if name in row}
            grouped[row.pop(owner, None)].append(row)
        return grouped if owner else grouped[None]

    def taken(row, *names):
        return {name: row.pop(name) for name in names}

    state = {
        name: {row[f"{name[:-1]}_id"]: row for row in rows(name)} for name in ("products", "users", "orders")
    }
    for product_id, variants in rows("variants", "product_id").items():
        shown = {row["item_id"]: row | {"available": bool(row["available"])} for row in variants}
        state["products"][product_id]["variants"] = shown
    methods = rows("payment_methods", "user_id")
    for user_id, user in state["users"].items():
        own = {
            row["id"]: {key: value for key, value in row.items() if value is not None}
            for row in methods[user_id]
        }
        user |= {"name": taken(user, "first_name", "last_name"), "address": taken(user, *ADDRESS)}
        user |= {"payment_methods": own, "orders": []}
    parts = {"items": "order_lines", "fulfillments": "fulfillments", "payment_history": "ledger"}
    parts = {name: rows(table, "order_id") for name, table in parts.items()}
    requested = rows("requested_items", "order_id")
    for order_id, order in state["orders"].items():
        state["users"][order["user_id"]]["orders"].append(order_id)
        order |= {"address": taken(order, *ADDRESS)} | {name: part[order_id] for name, part in parts.items()}
        for name, kind in LISTS.items():
            items = [row["item_id"] for row in requested[order_id] if row["list"] == name]
            order[name] = items if order[f"{kind}_payment_method_id"] else None
    return state


def differences(before, after, path=()):
    """Order lines are entered by position; other lists and options are compared whole."""
    if before == after:
        return []
    if path[-1:] == ("items",):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if isinstance(before, dict) and path[-1:] != ("options",):
        return [each for key in before for each in differences(before[key], after[key], (*path, key))]
    return [{"path": list(path), "before": before, "after": after}]


def by_path(changes):
    return {tuple(change["path"]): change for change in changes}


def exactly(value):
    """As text, so that 17 differs from 17.0."""
    return json.dumps(value, sort_keys=True)


def sha256(state):
    return hashlib.sha256(exactly(state).encode()).hexdigest()


def require_reproduced(world, task, recording, start):
    with closing(Attempt(world, task)) as attempt:
        state, connection = start, attempt.database.connection
        for step in recording["steps"]:
            before, writes = state, connection.total_changes
            try:
                outcome = {"ok": True, "result": attempt.call(ToolCall(step["name"], step["arguments"]))}
            except InvalidAction as error:
                outcome = {"ok": False, "error": str(error)}
            assert exactly(outcome) == exactly({key: step.get(key) for key in outcome}), step
            if connection.total_changes != writes:
                state = dump(connection)
            assert by_path(differences(before, state)) == by_path(step["changes"])
    assert by_path(differences(start, state)) == by_path(recording["net_changes"])
    return state


@pytest.mark.long
def test_faithful_reproduces_every_gold_result_change_and_hash(data):
    (_, world, tasks), gold = tasks_of(data, faithful=True), read(data, "gold_outcomes.json")
    start = dump(world.borrow_database().connection)
    assert sha256(start) == gold["initial_db_hash"]
    assert list(tasks) == [recording["task_id"] for recording in gold["tasks"]]
    for recording in gold["tasks"]:
        task = tasks[recording["task_id"]]
        assert sha256(require_reproduced(world, task, recording, start)) == recording["final_db_hash"]
        assert (not task.changes) == recording["do_nothing_passes_db"]


@pytest.mark.long
def test_faithful_reproduces_every_case_off_the_gold_path(data):
    _, world, _ = tasks_of(data, faithful=True)
    start, cases = dump(world.borrow_database().connection), read(data, "offpath.json")["cases"]
    assert cases
    for case in cases:
        require_reproduced(world, world.tasks[0], case, start)


@pytest.mark.parametrize("faithful", [False, True])
def test_the_oracle_is_paid_for_every_task(data, faithful):
    env, _, tasks = tasks_of(data, faithful=faithful)
    for seed in range(len(tasks)):
        env.reset(seed=seed)
        while not any((step := env.step(env.oracle()))[2:4]):
            assert step[4]["valid"]
        assert step[1] == 1


def test_the_corrected_mode_leaves_out_just_the_faulty_tasks_and_keeps_the_splits(data):
    env, world, _ = tasks_of(data)
    recordings = read(data, "gold_outcomes.json")["tasks"]
    idle = {each["task_id"] for each in recordings if each["do_nothing_passes_db"]}
    failing = {
        each["task_id"]
        for each in recordings
        if any(not step["ok"] and world.tools[step["name"]].writes for step in each["steps"])
    }
    assert {name for name, reason in env.left_out.items() if "gold write" in reason} == failing
    assert set(env.left_out) == idle | failing
    for split, ids in read(data, "split_tasks.json").items():
        env, _, _ = tasks_of(data, split=split)
        played = {env.reset(seed=seed)[1]["task_id"].partition("/")[2] for seed in range(env.num_tasks)}
        assert played == set(ids) - idle - failing


def test_corrected_gold_gives_each_line_its_own_variant_and_whole_cents(data):
    _, _, tasks = tasks_of(data)
    products = read(data, "db.json")["products"].values()
    variants = {item_id: each for product in products for item_id, each in product["variants"].items()}
    changes = [change for task in tasks.values() for change in task.changes]
    lines = [change.values for change in changes if change.table == "order_lines"]
    assert lines
    for line in lines:
        variant = variants[line["item_id"]]
        assert line.get("price", variant["price"]) == variant["price"]
        assert "options" not in line or json.loads(line["options"]) == variant["options"]
    amounts = [change.values["amount"] for change in changes if change.table == "ledger"]
    assert amounts == [round(amount, 2) for amount in amounts]


def test_the_ticket_gives_the_reason_of_every_gold_cancellation(data):
    env, _, tasks = tasks_of(data)
    gold = {each["task_id"]: each["steps"] for each in read(data, "gold_outcomes.json")["tasks"]}
    for seed in range(len(tasks)):
        ticket, task = env.reset(seed=seed)[0], env.locate()[1]
        for step in gold[task.id]:
            if reason := step["arguments"].get("reason"):
                assert "mistake" in task.request if "mistake" in reason else reason in ticket


@pytest.mark.long
def test_the_corrected_mode_passes_check(data):
    report = gym_agents.check("Tau2Retail-v0", options={"data": data}, tasks=4)
    assert {each.status for each in report.checks} == {"passed"}, report
