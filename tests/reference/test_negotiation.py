import json
import re
from fractions import Fraction

import pytest

import gym_agents
from gym_agents.benchmarks.checks.suite import make_subject, run_check


def played(path):
    """Pair each row with the product that it became, after the pool's scripts have haggled over it."""
    rows = [json.loads(line, parse_float=Fraction) for line in path.read_text(encoding="utf-8").splitlines()]
    game = gym_agents.make("Bargaining-v0", products=path, split="all")
    sizes = [
        gym_agents.make("Bargaining-v0", products=path, split=each).num_tasks for each in ("train", "test")
    ]
    assert game.num_tasks == len(rows) == sum(sizes)
    for seed, row in enumerate(rows):
        game.reset(seed=seed)
        while not any(game.last()[2:4]):
            game.step(game.script(game.agent_selection))
        assert not any(info["measures"]["moves_past_limit"] for info in game.infos.values())
        assert game.task.title == row["title"].strip()
        assert game.deal is None or sum(game.rewards.values()) == pytest.approx(1)
        yield row, game.task


def test_amazon_price_histories_get_the_benchmarks_limits(reference_data):
    folder, possible = reference_data / "negotiation", []
    for row, product in played(folder / "amazon_history_price" / "products.jsonl"):
        asking, cost = max(row["list_price"], row["highest_price"]), row["lowest_price"]
        budget = asking * Fraction(4, 5)
        if abs(budget - cost) < 1:
            budget = cost + 1 if budget > cost else cost - 1
        assert (product.list_price, product.cost) == (100 * asking, 100 * cost)
        assert 0 <= 100 * budget - product.budget < 1
        possible.append(product.budget > product.cost)
    notes = (folder / "README.md").read_text(encoding="utf-8")
    stated = re.search(r"(\d+) products where a deal can suit both sides and (\d+) where none", notes)
    assert (possible.count(True), possible.count(False)) == tuple(map(int, stated.groups()))


def test_craigslist_listings_get_the_benchmarks_targets(reference_data):
    parts = set()
    for row, product in played(reference_data / "negotiation" / "craigslist" / "listings.jsonl"):
        assert product.list_price == 100 * row["price"] > product.cost
        parts.add(Fraction(product.budget, product.list_price))
    assert parts == {Fraction("0.5"), Fraction("0.7"), Fraction("0.9")}


@pytest.mark.parametrize("file", ["amazon_history_price/products.jsonl", "craigslist/listings.jsonl"])
def test_no_real_product_is_in_both_splits(reference_data, file):
    subject = make_subject("Bargaining-v0", {"products": reference_data / "negotiation" / file}, None)
    assert run_check("splits", subject).status == "passed"
