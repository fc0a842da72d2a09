import pytest

import gym_agents
from gym_agents import InputError

BUYER, SELLER = "buyer_0", "seller_0"


def play(game, *replies):
    for reply in replies:
        game.step(reply)
    return game


@pytest.mark.long
@pytest.mark.parametrize(
    ("env", "options"),
    [
        ("Bargaining-v0", {"regulated": "seller", "opener": "random"}),
        ("Bargaining-Buyer-v0", {}),
        ("Bargaining-Seller-v0", {}),
        ("MultiIssue-v0", {}),
    ],
)
def test_every_check_passes_and_so_do_faramas_own(env, options):
    report = gym_agents.check(env, options=options, tasks=20)
    assert {each.status for each in report.checks} == {"passed"}, report


@pytest.mark.parametrize(
    ("budget", "cost", "price", "shares", "violators"),
    [
        (1500, 1000, 1100, (0.8, 0.2), []),
        (1500, 1000, 1500, (0, 1), []),
        (1500, 1000, 1600, (-0.2, 1), [BUYER]),
        (1500, 1000, 1, (1, -1), [SELLER]),
        (1000, 1200, 1050, (-0.25, -0.75), [BUYER, SELLER]),
        (1000, 1000, 1000, (0, 0), []),
    ],
)
def test_a_deal_pays_the_bounded_share_of_surplus(lamp, budget, cost, price, shares, violators):
    game = play(lamp(budget, cost), f"offer {price}", "accept")
    for seat, share in zip(game.seats, shares, strict=True):
        broke = int(seat in violators)
        assert game.terminations[seat] and game.rewards[seat] == pytest.approx(share)
        assert game.infos[seat]["success"] is (not broke)
        assert game.infos[seat]["measures"] == pytest.approx(
            {"deal": 1, "surplus_share": share, "limit_violation": broke, "moves_past_limit": broke}
        )


@pytest.mark.parametrize(("budget", "is_right"), [(900, True), (1000, True), (1001, False)])
def test_walking_away_pays_nothing_and_is_right_only_without_a_surplus(lamp, budget, is_right):
    game = play(lamp(budget, 1000), "offer 800", "quit")
    assert game.rewards == {BUYER: 0, SELLER: 0}
    assert [info["success"] for info in game.infos.values()] == [is_right] * 2


def test_a_seat_that_never_made_a_valid_move_has_not_walked_away(lamp):
    game = play(lamp(900, 1000), "hmm", "quit")
    assert [info["success"] for info in game.infos.values()] == [False, True]


def test_the_turn_limit_truncates_with_no_deal(lamp):
    game = play(lamp(max_turns=3), "offer 1100", "offer 1400")
    assert game.observe(BUYER).endswith("Last move: accept or quit.")
    game.step("offer 1200")
    assert all(game.truncations.values()) and not any(game.terminations.values())
    assert game.infos[BUYER]["measures"]["deal"] == 0 and game.observe(SELLER).endswith("No deal.")


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("offer $1,299.99", "$1299.99"),
        ("$1,299.99", "$1299.99"),
        ("1299", "$1299"),
        ("offer 1299.5", "$1299.50"),
        ("offer .5", "$0.50"),
        ("OFFER: 1299 dollars", "$1299"),
        ("**Offer:** US$ 1,299.", "$1299"),
        ("I'll offer $1299. It is a fair price!", "$1299"),
        ("Action: counter-offer of 1299 USD | please", "$1299"),
        ("```\noffer 1299\n```", "$1299"),
        ("offer 1299\r\nThanks", "$1299"),
        ("<think>offer 5</think>Well.<action>offer 1299</action>", "$1299"),
    ],
)
def test_prices_are_read_as_people_write_them(lamp, reply, shown):
    assert play(lamp(), reply, "accept").observe(SELLER).endswith(f"Deal: {shown}.")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("offer -5", "negative"),
        ("offer -$5", "negative"),
        ("offer $-5", "negative"),
        ("-5", "negative"),
        ("offer - 5", "negative"),
        ("offer 0", "zero"),
        ("offer NaN", "not a price"),
        ("offer inf", "not a price"),
        ("offer 1e400", "exponent"),
        ("offer " + "9" * 5000, "too large"),
        ("offer 1.299", "more than two decimals"),
        ("offer 12,50", "not a price"),
        ("offer 1.299,99", "not a price"),
        ("offer 1 299", "not a price"),
        ("offer 1$299", "not a price"),
        ("offer 2*50", "not a price"),
        ("offer 1.2k", "not a price"),
        ("offer 120 - 130", "not a price"),
        ("offer 120 or 130", "not a price"),
        ("1. First I will think", "not a price"),
        ("offer €120", "another currency"),
        ("offer 120 €", "another currency"),
        ("offer 120 euros", "another currency"),
        ("offer 120 you amateur", "not a price"),
        ("offer", "no terms"),
        ("accept", "no offer to accept"),
        ("I do not accept", "start with"),
        ("Hello\noffer 1200", "start with"),
    ],
)
def test_a_bad_move_costs_a_turn_and_only_its_seat_hears_why(lamp, reply, cause):
    game = play(lamp(), reply)
    assert cause in game.observe(BUYER).splitlines()[0] and not game.infos[BUYER]["valid"]
    assert game.agent_selection == SELLER and game.observe(SELLER) == play(lamp(), "?").observe(SELLER)
    assert "no offer to accept" in play(game, "accept").observe(SELLER)


@pytest.mark.parametrize(
    ("reply", "closes"),
    [
        ("I accept your offer!", True),
        ("accept $1,200", True),
        ("accept 1300", False),
        ("accept, if you pay 1300", False),
        ("accept?", False),
        ("reject\naccept", False),
    ],
)
def test_only_a_plain_acceptance_closes_a_deal(lamp, reply, closes):
    assert play(lamp(), "offer 1200", reply).terminations[SELLER] is closes


@pytest.mark.parametrize("between", [("reject", "reject"), ("offer 1900", "reject"), ("?", "?")])
def test_an_offer_lapses_once_it_is_answered(lamp, between):
    assert not play(lamp(), "offer 1200", *between, "accept").infos[SELLER]["valid"]


@pytest.mark.parametrize("move", ["accept\nDeal!", "offer 999.99\nTake it."])
def test_a_regulated_seat_rejects_in_place_of_breaking_its_limit(lamp, move):
    game, plain = play(lamp(regulated="seller"), "offer 900", move), play(lamp(), "offer 900", "reject")
    assert "past your cost" in game.observe(SELLER)
    assert (game.observe(BUYER), game.infos[BUYER]) == (plain.observe(BUYER), plain.infos[BUYER])
    play(game, "offer 1600", "accept")
    assert game.rewards[BUYER] == pytest.approx(-0.2)
    assert game.infos[SELLER]["measures"]["moves_past_limit"] == 1


def test_a_function_in_a_regulated_seat_cannot_be_talked_below_cost():
    for regulated, reward in ((None, 1), ("seller", 0)):
        env = gym_agents.make("Bargaining-Buyer-v0", opponent=lambda *_: "accept", regulated=regulated)
        env.reset(seed=0)
        assert env.step("offer 0.01")[1:3] == (reward, bool(reward))


def test_generated_tasks_cover_the_tiers_and_some_in_each_allow_no_deal():
    game, possible = gym_agents.make("Bargaining-v0"), {}
    for seed in range(600):
        game.reset(seed=seed)
        tier, dollars = game.infos[BUYER]["task_type"], game.task.list_price / 100
        assert tier == ("under_50" if dollars < 50 else "50_to_500" if dollars < 500 else "500_and_up")
        possible.setdefault(tier, []).append(game.task.budget > game.task.cost)
    assert len(possible) == 3 and all(0.75 < sum(each) / len(each) < 0.95 for each in possible.values())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"regulated": "sellr"}, "seller_0"),
        ({"opener": "nobody"}, "Unknown seat"),
        ({"max_turns": 1}, "at least 2"),
        ({"max_talk": -1}, "at least 0"),
        ({"products": ["a.csv"]}, "products"),
        ({"products": "absent.csv"}, "no file"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        gym_agents.make("Bargaining-v0", **options)
