"""`Tau2Retail-v0` on a tiny folder. tests/reference compares it with the original's recordings."""

import json

import pytest

import gym_agents
from gym_agents import InputError, InvalidAction, ToolCall
from gym_agents.envs.toolworld.tau2.arithmetic import evaluate
from tests.support.retail import ADDRESS, RECOLOUR, write_retail


@pytest.fixture
def data(tmp_path):
    return write_retail(tmp_path)


def started(data, **options):
    env = gym_agents.make("Tau2Retail-v0", data=data, **options)
    env.reset(seed=0)
    return env


def call(env, name, /, **arguments):
    text = env.step(str(ToolCall(name, arguments)))[0]
    return json.loads(text) if text.startswith("{") else text


def balance(env):
    return call(env, "get_user_details", user_id="ana")["payment_methods"]["gift"]["balance"]


def test_the_scenario_is_a_ticket_and_the_policy_is_in_the_instructions(data):
    env = gym_agents.make("Tau2Retail-v0", data=data)
    observation, info = env.reset(seed=0)
    assert observation.startswith("This is a ticket") and observation.endswith("You are Ana.\nYou swap.")
    assert env.locate()[1].request == "You are Ana.\nYou swap."
    assert info["instructions"].endswith("Be kind.") and len(info["tools"]) == 17


def test_the_oracle_replays_the_gold_actions_that_succeed(data):
    env = started(data)
    assert json.loads(env.oracle()) == {"name": "modify_pending_order_items", "arguments": RECOLOUR}
    assert [env.step(env.oracle())[1] for _ in range(2)] == [0, 1]


def test_faulty_tasks_are_left_out_and_listed_unless_faithful(data):
    corrected, faithful = started(data, split="base"), started(data, split="base", faithful=True)
    assert corrected.left_out == {
        "ask": "doing nothing passes it",
        "late": "its gold write cancel_pending_order fails: Non-pending order cannot be cancelled",
    }
    assert (corrected.num_tasks, faithful.num_tasks, faithful.left_out) == (2, 4, {})
    faithful.reset(seed=2)
    assert faithful.step(faithful.noop())[1] == 1


@pytest.mark.parametrize(
    ("faithful", "mug", "amount"),
    [(False, (10.3, "mug-blue"), 5.2), (True, (25.0, "cap-large"), (10.3 - 10.1) + (25.0 - 20.0))],
)
def test_changed_lines_and_their_ledger_entry(data, faithful, mug, amount):
    order = call(started(data, faithful=faithful), "modify_pending_order_items", **RECOLOUR)
    assert (order["items"][0]["price"], order["items"][0]["options"]["kind"]) == mug
    assert order["payment_history"][-1]["amount"] == amount


@pytest.mark.parametrize(("faithful", "states"), [(False, 1), (True, 2)])
def test_the_order_of_the_pairs(data, faithful, states):
    env, seen = started(data, faithful=faithful), set()
    for new_ids in (["mug-blue", "mug-green"], ["mug-green", "mug-blue"]):
        pairs = RECOLOUR | {"item_ids": ["mug-red"] * 2, "new_item_ids": new_ids}
        seen.add(json.dumps(call(env.fork(), "modify_pending_order_items", **pairs)["items"]))
    assert len(seen) == states


@pytest.mark.parametrize(("faithful", "entries", "card"), [(False, 4, 46.2), (True, 6, 126.6)])
def test_cancelling_after_a_change_of_payment(data, faithful, entries, card):
    env = started(data, faithful=faithful)
    call(env, "modify_pending_order_payment", order_id="#W1", payment_method_id="pal")
    order = call(env, "cancel_pending_order", order_id="#W1", reason="ordered by mistake")
    assert (len(order["payment_history"]), balance(env)) == (entries, card)


NO_PAIRS = RECOLOUR | {"item_ids": [], "new_item_ids": []}
DELIVERED = {"order_id": "#W2", "payment_method_id": "gift"}
SELF = {"item_ids": ["mug-red"], "new_item_ids": ["mug-red"]}
LOOPHOLES = [
    [("modify_pending_order_items", NO_PAIRS)],
    [("exchange_delivered_order_items", NO_PAIRS | DELIVERED)],
    [("exchange_delivered_order_items", SELF | DELIVERED)],
    [("return_delivered_order_items", {"item_ids": []} | DELIVERED)],
    [
        ("modify_pending_order_items", RECOLOUR),
        ("modify_pending_order_address", {"order_id": "#W1", **ADDRESS}),
    ],
]


@pytest.mark.parametrize("steps", LOOPHOLES)
@pytest.mark.parametrize("faithful", [False, True])
def test_a_loophole_is_open_only_if_faithful(data, steps, faithful):
    env = started(data, faithful=faithful)
    results = [call(env, name, **arguments) for name, arguments in steps]
    assert isinstance(results[-1], dict) == faithful


@pytest.mark.parametrize(("faithful", "result"), [(False, "ana"), (True, "Error: User not found")])
def test_outer_spaces_count_only_if_faithful(data, faithful, result):
    assert call(started(data, faithful=faithful), "find_user_id_by_email", email=" ANA@example.com") == result


@pytest.mark.parametrize(
    ("expression", "value"), [(" 2 ** 10 // 3", 341), ("-(1 + 2) / 8", -0.38), ("2**-1", 0.5)]
)
def test_calculate_reads_arithmetic(expression, value):
    assert evaluate(expression) == value


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("9**9**9**9", "too large"),
        ("(10**999)**999", "too large"),
        ("9.9**999", "out of range"),
        ("-" * 1999 + "1", "too long"),
        ("(" * 200 + ")" * 200, "not arithmetic"),
        ("2(3)", "not arithmetic"),
        ("(1).real", "Invalid characters"),
        ("(-8)**.5", "complex"),
        ("", "invalid syntax"),
    ],
)
def test_calculate_refuses_what_is_unbounded_or_not_a_number(expression, message):
    with pytest.raises(InvalidAction, match=message):
        evaluate(expression)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("db.json", '"orders"', '"orders', "db.json: Invalid JSON"),
        ("db.json", '"status"', '"state"', "db.json: orders.#W1.status: Field required"),
        (
            "db.json",
            '"user_id": "ana"',
            '"user_id": "bo"',
            "db.json: .* user_id 'bo', but users has no such row",
        ),
        ("db.json", '"price": 10.3', '"price": "low"', "db.json: a row of variants does not fit"),
        ("tasks.json", "get_user_details", "get_user", "tasks.json: task ask: Unknown tool"),
        ("split_tasks.json", "swap", "trade", "lists the task 'trade'"),
    ],
)
def test_damaged_data_is_refused_with_the_cause(data, name, old, new, message):
    (data / name).write_text((data / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        started(data)


def test_a_wrong_folder_says_which_to_pass(data):
    (data / "policy.md").unlink()
    with pytest.raises(InputError, match=r"has no policy\.md.*data/tau2/domains/retail"):
        started(data)
