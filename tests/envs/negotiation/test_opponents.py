import itertools
from collections import Counter
from statistics import fmean

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.envs.negotiation.bargaining.products import Product

TRAINING = {"firm", "conceding", "reciprocal", "hard_anchor", "hostile"}
HELD_OUT = {"splitter", "impatient", "erratic", "touchy"}
NAMES = sorted(TRAINING | HELD_OUT)


def finish(game, reply_of):
    replies = []
    while not any(game.last()[2:4]):
        replies.append(reply_of(game.agent_selection))
        seat = game.agent_selection
        game.step(replies[-1])
        assert game.infos[seat]["valid"], replies
    return replies


def sellers_prices(lamp, name, offers):
    game, prices = lamp(budget=1900), []
    game.cast("seller", name)
    for offer in offers:
        game.step(f"offer {offer}")
        reply = game.script("seller_0")
        if not reply.startswith("offer"):
            return [*prices, reply]
        prices.append(int(reply.split()[1].lstrip("$")))
        game.step(reply)
    return prices


@pytest.mark.parametrize("env", ["Bargaining-v0", "MultiIssue-v0"])
def test_every_pair_of_scripts_plays_valid_moves_within_its_limits(env):
    game = gym_agents.make(env, opener="random")
    assert [sorted(names) for names in game.scripts.values()] == [NAMES, NAMES]
    for seed, names in enumerate(list(itertools.product(NAMES, NAMES)) * 3):
        game.reset(seed=seed)
        for seat, name in zip(game.seats, names, strict=True):
            game.cast(seat, name)
        finish(game, game.script)
        assert all(game.terminations.values()) and min(game.rewards.values()) >= 0
        assert not any(info["measures"].get("moves_past_limit") for info in game.infos.values())


@pytest.mark.parametrize(
    "figures", [(1, 1, 1), (3, 2, 1), (999, 5_000_01, 4_000_99), (10**14 - 1, 7, 10**14 - 2)]
)
def test_scripts_keep_to_odd_limits_against_offers_one_cent_past_them(figures):
    game = gym_agents.make("Bargaining-v0")
    game.draw = lambda seed: Product("Odd", *figures)
    for name, side in itertools.product(NAMES, (0, 1)):
        game.reset(seed=0)
        own, cents = game.seats[side], figures[2] - 1 if side else figures[1] + 1
        game.cast(own, name)
        bait = f"offer {cents // 100}.{cents % 100:02}" if cents else "reject"
        finish(game, lambda seat, own=own, bait=bait: game.script(seat) if seat == own else bait)
        assert game.infos[own]["measures"]["moves_past_limit"] == game.infos[own]["measures"]["deal"] == 0


def test_the_strategies_behave_as_they_are_named(lamp):
    still, rising = [500] * 5, [500, 600, 700, 800, 900]
    prices = {name: sellers_prices(lamp, name, rising) for name in NAMES}
    steps = {
        name: [a - b for a, b in itertools.pairwise(each[:5]) if b != "quit"] for name, each in prices.items()
    }
    assert len({tuple(each) for each in prices.values()}) == len(NAMES)
    assert steps["firm"] == [0] * 4
    assert min(steps["conceding"]) > 0 and max(steps["conceding"]) - min(steps["conceding"]) <= 1
    assert steps["reciprocal"] == pytest.approx([100] * 4, abs=1)
    assert len(set(sellers_prices(lamp, "reciprocal", still))) == 1
    assert prices["hard_anchor"][0] > 2000 and steps["hard_anchor"] == sorted(steps["hard_anchor"])
    assert prices["impatient"][-1] == "quit"
    assert min(steps["erratic"]) < 0 < max(steps["erratic"])
    assert sellers_prices(lamp, "touchy", still)[-1] > sellers_prices(lamp, "touchy", [990] * 5)[-1]
    first, second = sellers_prices(lamp, "splitter", [1010, 1010])
    assert second == pytest.approx((first + 1010) / 2, abs=1)


@pytest.mark.parametrize("name", sorted(TRAINING))
def test_a_seat_that_makes_no_offer_wins_no_concession(lamp, name):
    game = lamp()
    game.cast("seller", name)
    finish(game, lambda seat: game.script(seat) if seat == "seller_0" else "reject")
    assert len(game.records[1].offers) == 5 and len(set(game.records[1].offers)) == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, dict.fromkeys(TRAINING, 1)),
        ({"split": "test"}, dict.fromkeys(HELD_OUT, 1)),
        ({"split": "all"}, dict.fromkeys(NAMES, 1)),
        ({"split": "test", "pool": "train"}, dict.fromkeys(TRAINING, 1)),
        ({"pool": "firm:3, erratic"}, {"firm": 3, "erratic": 1}),
        (
            {"pool": ["train", "hostile=0", "firm:0.5"]},
            dict.fromkeys(TRAINING - {"hostile"}, 1) | {"firm": 0.5},
        ),
        ({"pool": {"firm": 2, "hostile": 5}, "held_out": "hostile"}, {"firm": 2}),
        ({"pool": {"firm": 2, "hostile": 5}, "held_out": ["hostile"], "split": "test"}, {"hostile": 5}),
        ({"held_out": "firm", "split": "test"}, {"firm": 1}),
    ],
)
def test_each_split_meets_its_part_of_the_pool(options, expected):
    assert gym_agents.make("Bargaining-v0", **options).pool == expected


def test_opponents_are_drawn_by_weight():
    env, talks = gym_agents.make("Bargaining-Seller-v0", pool="firm:3,hostile"), Counter()
    for seed in range(400):
        talks["Talk:" in env.reset(seed=seed)[0]] += 1
    assert 70 < talks[True] < 130


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pool": "frim"}, "Did you mean 'firm'"),
        ({"pool": "firm:-1"}, "weight of firm"),
        ({"pool": {"firm": float("nan")}}, "weight of firm"),
        ({"pool": "firm:lots"}, "weight of firm"),
        ({"pool": "firm:0"}, "no opponent"),
        ({"pool": 3}, "must name opponents"),
        ({"pool": "firm", "held_out": "firm"}, "no opponent"),
        ({"pool": "firm", "held_out": "touchy"}, "not in the pool"),
    ],
)
def test_a_bad_pool_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        gym_agents.make("MultiIssue-v0", **options)


@pytest.mark.parametrize("env", ["Bargaining-v0", "MultiIssue-v0"])
@pytest.mark.parametrize("side", [0, 1])
def test_one_seat_plays_exactly_as_the_game_does(env, side):
    game = gym_agents.make(env, split="all")
    seat = game.seats[side]
    solo = gym_agents.make(env, seat=seat, split="all")
    for seed in range(30):
        game.reset(seed=seed)
        (observation, info), reward, terminated = solo.reset(seed=seed), 0, False
        while not any(game.last()[2:4]):
            if game.agent_selection != seat:
                game.step(game.script(game.agent_selection))
                continue
            assert (observation, info["state_key"]) == (game.observe(seat), game.infos[seat]["state_key"])
            reply = "?" if (seed + game.turn) % 5 == 0 else solo.oracle()
            game.step(reply)
            observation, reward, terminated, _, info = solo.step(reply)
        assert (observation, reward) == (game.observe(seat), game.rewards[seat])
        assert terminated == game.terminations[seat] and info | {"valid": 0} == game.infos[seat] | {
            "valid": 0
        }


@pytest.mark.parametrize("env", ["Bargaining-Buyer-v0", "Bargaining-Seller-v0"])
def test_blind_strategies_earn_far_less_than_the_oracle(env):
    """On the train split: a bar on the test split would be a reason to tune the oracle there."""
    env = gym_agents.make(env, split="train")

    def mean_reward(policy):
        rewards = []
        for seed in range(150):
            env.reset(seed=seed)
            while not any((step := env.step(policy(env.game.task)))[2:4]):
                pass
            rewards.append(step[1])
        return fmean(rewards)

    def midpoint(task):
        ends = (task.cost, task.list_price) if env.seat == "seller_0" else (task.budget, task.budget / 2)
        return f"offer {sum(ends) / 200:.2f}"

    blind = [mean_reward(policy) for policy in (lambda task: "accept", lambda task: "quit", midpoint)]
    assert max(blind) < 0.75 * mean_reward(lambda task: env.oracle())
