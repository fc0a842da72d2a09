import random

import pytest

import gym_agents
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.reward import type_factor
from gym_agents.envs.web.shop.words import nouns_of, token_set_ratio


def buy(env, asin, *values):
    env.reset(seed=0)
    for action in (f"search[{asin}]", f"click[{asin}]", *(f"click[{value}]" for value in values)):
        assert env.step(action)[4]["valid"]
    _, reward, terminated, _, info = env.step("click[Buy Now]")
    assert terminated
    assert info["success"] == (reward == 1)
    return reward, info["measures"]


@pytest.mark.parametrize(
    ("purchase", "score"),
    [
        (("B01", "blue | white", "large"), 5 / 5),
        (("B01", "x-large", "large", "blue | white"), 5 / 5),
        (("B01", "blue | white", "x-large"), 4 / 5),
        (("B01",), 3 / 5),
        # "slim fits" is close enough, the size is right, and the colour, the washing and the price are not.
        (("B02", "red", "large"), 2 / 5),
        # It mentions both attributes, but it is no shirt.
        (("B03",), 0),
    ],
)
def test_a_purchase_earns_the_share_of_what_was_asked_for(files, purchase, score):
    assert buy(gym_agents.make("WebShop-v0", **files()), *purchase)[0] == pytest.approx(score)


def test_fuzzy_options_pay_for_a_larger_size_as_webshop_does(files):
    env = gym_agents.make("WebShop-v0", fuzzy_options=True, **files())
    assert buy(env, "B01", "blue | white", "x-large")[0] == 1


def test_the_success_reward_is_all_or_nothing_and_the_score_is_still_measured(files):
    env = gym_agents.make("WebShop-v0", reward="success", **files())
    expected = {"score": 0.8, "bought": 1, "type": 1, "price": 1, "attributes": 1, "options": 0.5}
    assert buy(env, "B01", "large") == (0, expected)
    assert buy(env, "B01", "large", "blue | white")[0] == 1


def product(title, query="", path=""):
    return Product("B0", title, 1, "", (), (), (), nouns_of(title), query or title, tuple(path))


@pytest.mark.parametrize(
    ("target_words", "shared", "query", "path", "factor"),
    [
        (4, 1, "", "", 1.0),
        (5, 1, "", "", 0.5),
        (5, 1, "lamps", "", 1.0),
        (5, 1, "", "cxa", 1.0),
        (5, 1, "", "axy", 0.5),
        (11, 1, "lamps", "abc", 0.1),
        (4, 0, "lamps", "abc", 0.0),
    ],
)
def test_the_type_factor_has_webshops_thresholds(target_words, shared, query, path, factor):
    words = [f"word{number}" for number in range(target_words)]
    bought = product(" ".join(["other", *words[:shared]]), query, path)
    assert type_factor(bought, product(" ".join(words), "lamps", "abc")) == factor


def test_the_token_set_ratio_ignores_order_and_extra_words():
    assert token_set_ratio("Fit, slim", "slim fit cut") == 100
    assert token_set_ratio("essential oil", "essential oils") == round(100 * 2 * 13 / 27)
    assert token_set_ratio("", "slim") == 0


def test_the_ratio_of_two_words_agrees_with_the_textbook_table():
    rng = random.Random(0)
    for _ in range(200):
        first, second = ("".join(rng.choices("abc", k=rng.randint(1, 12))) for _ in range(2))
        row = [0] * (len(second) + 1)
        for letter in first:
            above, row = row, [0]
            for at, other in enumerate(second):
                row.append(above[at] + 1 if letter == other else max(row[-1], above[at + 1]))
        assert token_set_ratio(first, second) == round(100 * (2 * row[-1] / (len(first) + len(second))))
