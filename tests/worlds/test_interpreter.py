import pytest

from gym_agents import InvalidAction
from tests.support.shop import attempt, call, shop_spec, shop_world


def value_of(expression):
    spec = shop_spec()
    spec["tools"] = [
        {"name": "ask", "description": "", "result": {"kind": "record", "fields": {"x": expression}}}
    ]
    world = shop_world(spec)
    return world.tools["ask"].run(world.borrow_database(), {})["x"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * 4 - (10 - 4) // 4", 13),
        ("10 - (4 - 1) - -2", 9),
        ("1 < 2 <= 2 and not 3 in (1, 2)", True),
        ("not (1 == 1 and 1 == 2)", True),
        ("'a' + 'b' if None is None else 'c'", "ab"),
        ("sum(a.balance for a in accounts)", 11.0),
        ("sum(a.balance for a in accounts if a.account_id > 9)", 0),
        ("max(a.account_id for a in accounts if not a.frozen)", 2),
        ("count(a for a in accounts if count(b for b in accounts if b.balance > a.balance) > 0)", 2),
        ("first(a.owner for a in accounts for o in orders if o.account_id == a.account_id)", "Ana Lee"),
        ("all(a.balance > 0 for a in accounts)", False),
        ("all(a.balance >= 0 for a in accounts)", True),
        ("any(same(a.owner, 'ANA LEE') for a in accounts)", True),
        ("2 not in (o.account_id for o in orders)", True),
        ("coalesce(first(n.body for n in notes), 'none')", "none"),
        ("add_days(today(), 1 - 2)", "2025-02-28"),
        ("add_days('NOW', 0)", None),
    ],
)
def test_an_expression_has_the_value_worked_out_by_hand(expression, value):
    assert value_of(expression) == value


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("__import__('os').system('true')", "not part of the expression language"),
        ("open('x')", "Unknown function"),
        ("sum(a.balanse for a in accounts)", "Did you mean 'balance'"),
        ("count(a for a in acounts)", "Did you mean 'accounts'"),
        ("amount", "Unknown parameter"),
        ("'a' * 3", "Text does not take"),
        ("1 +", "invalid syntax"),
    ],
)
def test_a_faulty_expression_is_refused_when_the_world_is_built(expression, message):
    with pytest.raises(ValueError, match=message):
        value_of(expression)


def test_results_come_in_pages_with_money_in_units():
    play = attempt()
    first = call(play, "find_accounts", part="lee")
    assert first["results"][0] == {"owner": "Ana Lee", "balance": 10.5, "account_id": 1}
    assert (len(first["results"]), first["next_page"]) == (2, 2)
    assert [row["account_id"] for row in call(play, "find_accounts", part="lee", page=2)] == [3]


@pytest.mark.parametrize("text", ["'; DROP TABLE accounts; --", "%", ":part", "' OR 1=1 --"])
def test_an_agents_text_stays_text(text):
    play = attempt()
    assert call(play, "find_accounts", part=text) == []
    call(play, "add_note", order_id=7, body=text)
    assert [change.values["body"] for change in play.database.changes()] == [text]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("deposti", {}, "Did you mean 'deposit'"),
        ("deposit", {"account_id": 1}, "amount is missing"),
        ("deposit", {"account_id": 1, "amuont": 1}, "Did you mean 'amount'"),
        ("deposit", {"account_id": 1.5, "amount": 1}, "whole number"),
        ("deposit", {"account_id": True, "amount": 1}, "whole number"),
        ("deposit", {"account_id": 10**25, "amount": 1}, "smaller number"),
        ("deposit", {"account_id": 1, "amount": 0.001}, "two decimals"),
        ("deposit", {"account_id": 9, "amount": 1}, "No such account"),
        ("deposit", {"account_id": 1, "amount": -10.51}, "too low"),
        ("add_note", {"order_id": 7, "body": "\ud800"}, "plain text"),
        ("add_note", {"order_id": 8, "body": "x"}, "FOREIGN KEY"),
        ("rename", {"account_id": 1, "owner": "Ben Lee"}, "UNIQUE"),
    ],
)
def test_a_failed_call_says_why_and_changes_nothing(name, arguments, message):
    play = attempt()
    with pytest.raises(InvalidAction, match=message):
        call(play, name, **arguments)
    assert play.database.changes() == []
