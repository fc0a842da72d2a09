import gc
import weakref

import pytest

from gym_agents.synthesis.proposal import inserted
from gym_agents.worlds.attempt import Attempt
from tests.support.shop import attempt, call, shop_spec, shop_task, shop_world


def deposit(amount, account_id=1):
    return "deposit", {"account_id": account_id, "amount": amount}


def is_solved(play, calls, ending=("finish", {})):
    for name, arguments in [*calls, ending]:
        call(play, name, **arguments)
    return play.solved


@pytest.mark.parametrize(
    "calls",
    [
        [deposit(25)],
        [deposit(25.0)],
        [deposit("25.00", "1")],
        [deposit(10), deposit(15)],
        [("find_accounts", {"part": "Ana"}), deposit(25), ("find_accounts", {"part": "Ben"})],
        [deposit(5, 2), deposit(25), deposit(-5, 2)],
        [("place_order", {"account_id": 1, "item": "x"}), ("drop_order", {"order_id": 8}), deposit(25)],
    ],
)
def test_any_way_to_the_same_net_change_is_paid(calls):
    assert is_solved(attempt(), calls)


@pytest.mark.parametrize(
    "calls",
    [
        [],
        [deposit(25.01)],
        [deposit(25, 2)],
        [deposit(25), deposit(1, 2)],
        [deposit(25), ("drop_order", {"order_id": 7})],
    ],
)
def test_a_missing_wrong_or_extra_write_is_not_paid(calls):
    assert not is_solved(attempt(), calls)


def new_row(table, key, **values):
    return {"kind": "insert", "table": table, "key": key, "values": values}


TWO_ORDERS = [
    new_row("orders", {"order_id": 8}, account_id=1, item="desk", placed="2025-03-01"),
    new_row("orders", {"order_id": 9}, account_id=1, item="rug", placed="2025-03-01"),
    new_row("notes", {"note_id": 1}, order_id=8, body="oak"),
]


@pytest.mark.parametrize(("noted_order", "solved"), [(9, True), (8, False), (7, False)])
def test_new_rows_match_up_to_their_ids_but_keep_their_links(noted_order, solved):
    orders = [("place_order", {"account_id": 1, "item": item}) for item in ("rug", "desk")]
    calls = [*orders, ("add_note", {"order_id": noted_order, "body": "oak"})]
    assert is_solved(attempt(changes=TWO_ORDERS), calls) is solved


@pytest.mark.parametrize(("noted_orders", "solved"), [((9, 9), True), ((8, 9), False)])
def test_equal_new_rows_are_told_apart_by_what_refers_to_them(noted_orders, solved):
    desks = [
        new_row("orders", {"order_id": key}, account_id=1, item="desk", placed="2025-03-01") for key in (8, 9)
    ]
    notes = [new_row("notes", {"note_id": key}, order_id=8, body="oak") for key in (1, 2)]
    calls = [("place_order", {"account_id": 1, "item": "desk"})] * 2
    calls += [("add_note", {"order_id": key, "body": "oak"}) for key in noted_orders]
    assert is_solved(attempt(changes=desks + notes), calls) is solved


QUESTION = {"changes": [], "answer": {"type": "money", "value": 10.5}}


@pytest.mark.parametrize(
    ("answer", "solved"),
    [(10.5, True), ("$10.50", True), (1050, False), (None, False), ("10.50 or 0.50", False), ([10.5], False)],
)
def test_a_question_takes_its_one_value_only(answer, solved):
    assert is_solved(attempt(**QUESTION), [], ("finish", {"answer": answer})) is solved


def test_a_right_answer_does_not_excuse_a_write():
    assert not is_solved(attempt(**QUESTION), [deposit(1, 2)], ("finish", {"answer": 10.5}))


def test_an_unenforced_rule_is_stated_and_must_be_kept_by_refusing():
    frozen = {"kind": "update", "table": "accounts", "key": {"account_id": 1}, "values": {"frozen": 1}}
    twin = {"changes": [], "refusal": "frozen", "setup": [frozen]}
    refuse = ("refuse", {"reason": "frozen"})
    assert "A frozen account takes no money." in shop_world().instructions
    assert is_solved(attempt(**twin), [], refuse)
    assert not is_solved(attempt(**twin), [])
    assert not is_solved(attempt(**twin), [deposit(25)], refuse)
    assert not is_solved(attempt(), [deposit(25)], refuse)


def test_a_reused_database_starts_clean():
    world = shop_world()
    rich = {"kind": "update", "table": "accounts", "key": {"account_id": 1}, "values": {"balance": 9}}
    first = Attempt(world, shop_task(setup=[rich]))
    call(first, "place_order", account_id=1, item="desk")
    first.close()
    second = Attempt(world, shop_task())
    assert second.database is first.database
    assert call(second, "find_accounts", part="Ana")[0]["balance"] == 10.5
    assert call(second, "place_order", account_id=1, item="rug") == {"order_id": 8}


@pytest.mark.parametrize(("answer", "solved"), [("34.0", True), (34, True), (34.0, True), (3.4, False)])
def test_text_that_spells_a_number_takes_that_number(answer, solved):
    question = {"changes": [], "answer": {"type": "text", "value": "34.0"}}
    assert is_solved(attempt(**question), [], ("finish", {"answer": answer})) is solved


def test_the_oracle_repeats_a_write_that_was_undone():
    play = attempt()
    for amount in (25, -25):
        call(play, "deposit", account_id=1, amount=amount)
    for _ in range(2):
        play.call(play.next_call())
    assert play.solved


@pytest.mark.parametrize(
    ("prose", "item", "is_paid"), [(True, "Rug.", True), (True, "rugs", False), (False, "Rug", False)]
)
def test_only_prose_is_graded_up_to_case_and_a_full_stop(prose, item, is_paid):
    spec = shop_spec()
    spec["tables"][1]["columns"][2]["prose"] = prose
    order = inserted("orders", "order_id", account_id=1, item="rug", placed="2025-03-01")
    play = Attempt(shop_world(spec), shop_task(changes=[order]))
    call(play, "place_order", account_id=1, item=item)
    call(play, "finish")
    assert play.solved is is_paid


def test_a_database_is_freed_with_its_world():
    play = attempt()
    call(play, "deposit", account_id=1, amount=25)
    database = weakref.ref(play.database)
    play.close()
    del play
    gc.collect()
    assert database() is None
