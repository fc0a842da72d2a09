import itertools
import math
import random
import re
import statistics
import subprocess
import sys
from collections import Counter

import pytest

import gym_agents
from gym_agents.envs.web.shop import index
from gym_agents.envs.web.shop.generated.goods import kinds, wording
from gym_agents.envs.web.shop.generated.products import generated_catalog
from gym_agents.envs.web.shop.reward import has_attribute
from gym_agents.envs.web.shop.words import nouns_of, terms_of, words_of
from tests.support.commands import ROOT


def made(**options):
    return gym_agents.make("WebShop-v0", **options)


def play_oracle(env):
    actions, ended = [], False
    while not ended:
        actions.append(env.oracle())
        _, reward, terminated, truncated, info = env.step(actions[-1])
        assert info["valid"]
        ended = terminated or truncated
    return actions, reward


def test_check_passes_in_the_text_mode():
    report = gym_agents.check("WebShop-v0", tasks=6)
    assert [each for each in report.checks if each.status != "passed"] == []


def test_the_text_mode_imports_nothing_of_the_browser():
    script = (
        "import sys, gym_agents; env = gym_agents.make('WebShop-v0', catalog_size=200); env.reset(seed=0); "
        "env.step(env.oracle()); print([m for m in sys.modules if 'playwright' in m or 'web.browser' in m])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_the_oracle_searches_with_the_requests_words_and_has_read_each_attribute_before_it_buys():
    env = made()
    for seed in range(100):
        request, read, ended = env.reset(seed=seed)[0], "", False
        assert set(words_of(env.oracle().removeprefix("search"))) <= set(words_of(request))
        while not ended:
            observation, reward, ended, truncated, _ = env.step(env.oracle())
            assert not truncated
            if env.page.product and not ended:
                read += observation.removeprefix(request.removesuffix("Search")).lower()
        assert reward == 1
        assert all(attribute in read for attribute in env.task.attributes)


def test_the_oracle_wins_whenever_the_shortest_purchase_still_fits():
    env, rng, tight = made(), random.Random(0), 0
    for seed in range(150):
        _, info = env.reset(seed=seed)
        # A search, the product, each option and the purchase.
        shortest = 3 + len(env.task.options)
        for _ in range(env.max_turns - shortest - rng.choice([0, 0, 1, 2, 4])):
            moves = [each for each in info["choices"] if each != "click[buy now]"]
            *_, info = env.step(rng.choice([*moves, *moves, "search[black]", "nonsense"]))
        tight += env.max_turns - env.turn == shortest
        assert play_oracle(env)[1] == 1
    assert tight > 30


def test_buying_the_first_hit_scores_clearly_below_the_oracle():
    env, plain, with_options = made(), [], []
    for seed in range(200):
        env.reset(seed=seed)
        env.step(f"search[{env.task.text}]")
        env.step(f"click[{env.page.results[0][0].label}]")
        plain.append(env.fork().step("click[buy now]")[1])
        for value in env.task.options:
            env.step(f"click[{value}]")
        with_options.append(env.step("click[buy now]")[1])
    assert 1 not in plain
    assert statistics.fmean(plain) < 0.55
    assert 0.05 < with_options.count(1) / 200 < 0.25


def test_buying_the_first_result_in_stock_unread_mostly_fails():
    env, wins = made(), 0
    for seed in range(200):
        env.reset(seed=seed)
        env.step(f"search[{env.task.text}]")
        for _, product in env.page.results:
            offered = {value for _, values in product.options for value in values}
            if product.cents <= env.task.cap and offered >= {*env.task.options}:
                wins += {*product.attributes} >= {*env.task.attributes}
                break
    assert 0.1 < wins / 200 < 0.45


def test_a_request_words_all_that_is_graded_once_and_in_agreement():
    env, joined = made(), ""
    for goal in map(env.draw, range(300)):
        kind, text = kinds()[generated_catalog(5000).named(goal.asin).query], goal.text.lower()
        for attribute in goal.attributes:
            wish = f" {kind.attributes[attribute].wish.lower()}."
            assert text.count(wish) == 1 or attribute in re.split("[.?] ", text)[0]
        assert all(value in text for value in goal.options)
        assert f" {goal.cap // 100} dollars." in text
        assert not re.search(r"\. (it|i (also )?want it) " if kind.is_pair else r"\b(they|them)\b", text)
        joined += goal.text
    assert not re.search(r"\ba [aeiou]|\ban [^aeiou]|  | ,|[{}]|\btv\b|\bgmo\b", joined)
    attributes = {each for kind in kinds().values() for each in kind.attributes}
    assert all(any(map(part.endswith, attributes)) for part in wording()["parts"])


def test_a_products_text_claims_exactly_its_attributes_and_kinds_share_no_noun():
    catalog = generated_catalog(5000)
    for product in map(catalog.at, range(1200)):
        text = " ".join([product.title, product.description, *product.features]).lower()
        for attribute in kinds()[product.query].attributes:
            assert (
                has_attribute(product, attribute) == (attribute in text) == (attribute in product.attributes)
            )
    for first, second in itertools.combinations(kinds(), 2):
        assert not {*nouns_of(first)} & {*nouns_of(second)}


def test_the_splits_share_no_product_and_no_set_of_attributes_of_a_kind():
    contents = {}
    for split in ("train", "test"):
        env = made(split=split)
        goals = [env.draw(seed) for seed in range(300)]
        catalog = generated_catalog(5000)
        contents[split] = {goal.asin for goal in goals}
        contents[split] |= {(catalog.named(goal.asin).query, frozenset(goal.attributes)) for goal in goals}
    assert len(contents["test"]) > 300
    assert not contents["train"] & contents["test"]


def test_search_ranks_as_bm25_worked_out_plainly(monkeypatch):
    monkeypatch.setattr(index, "_BATCH", 700)
    monkeypatch.setattr(index, "_BLOCK", 16)
    catalog = generated_catalog(1501)
    texts = [Counter(terms_of(catalog.at(row).searched_text)) for row in range(catalog.size)]
    average = statistics.fmean(text.total() for text in texts)
    for query in ("navy machine washable hoodies", "Quillon glass lid", "kosher", "no such thingummy"):
        scores = [0.0] * len(texts)
        for term in set(terms_of(query)):
            having = [row for row, text in enumerate(texts) if term in text]
            rarity = math.log(1 + (len(texts) - len(having) + 0.5) / (len(having) + 0.5))
            for row in having:
                count = texts[row][term]
                scores[row] += rarity * count / (count + 0.9 * (0.6 + 0.4 * texts[row].total() / average))
        expected = [score for score in sorted(scores, reverse=True)[:50] if score]
        # Each term's weight is rounded up, by less than 0.023.
        assert [scores[row] for row in catalog.search(query)] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("buy it", "Reply with one action"),
        ("search[shoes] click[next >]", "Reply with one action"),
        ("search[ ]", "Give the words"),
        ("click[buy now]", "no 'buy now' to click. You can click: back to search, next >, b0"),
    ],
)
def test_a_bad_action_costs_a_turn_and_shows_the_page_again(action, message):
    env = made()
    env.reset(seed=0)
    page, *_, before = env.step("search[hoodie]")
    observation, reward, terminated, _, info = env.step(action)
    assert message in observation
    assert observation.endswith(page)
    assert (reward, terminated, info["valid"], info["state_key"]) == (0, False, False, before["state_key"])


def test_every_choice_is_valid_and_leads_somewhere_of_its_own():
    env = made()
    *_, info = env.reset(seed=4)
    while info["choices"]:
        steps = [env.fork().step(choice)[4] for choice in info["choices"]]
        assert all(each["valid"] for each in steps)
        moved = [each["state_key"] for each in steps if each["state_key"] != info["state_key"]]
        selected = sum(pick is not None for pick in env.page.place.picks) if env.page.buy else 0
        assert len(set(moved)) == len(steps) - selected
        *_, info = env.step(env.oracle())


def test_replies_may_be_dressed_and_labels_loosely_spelled():
    env = made()
    env.reset(seed=0)
    env.step("<think>first</think><action>Search [Hoodie]</action>")
    assert "Page 2 " in env.step("`click[NEXT]`")[0]
    product = env.page.results[3][1]
    env.step(f"click[{product.title}]")
    size = env.page.product.options[1][1][0]
    assert f"Selected size: {size}" in env.step(f"click[size: {size}]")[0]
    assert "Page 2 " in env.step("click[prev]")[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"catalog_size": 0}, "catalog_size must be"),
        ({"difficulty": "extreme"}, "difficulty"),
        ({"reward": "dense"}, "reward"),
        ({"goals": "goals.json"}, "need catalog="),
        ({"timeout": 3}, "need browser=True"),
        ({"browsr": True}, "Did you mean 'browser'"),
        ({"catalog": "nowhere.json"}, "There is no file"),
        ({"catalog_size": 1, "split": "test", "difficulty": "hard"}, "has no tasks"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(gym_agents.InputError, match=message):
        made(**options).reset(seed=0)


def test_the_transcript_in_the_docs_is_real():
    shown = (ROOT / "docs" / "shop.md").read_text(encoding="utf-8").split("```")[1].split("\n", 2)[2]
    env = made(catalog_size=1000, difficulty="easy")
    observation = env.reset(seed=4)[0]
    request, parts = observation.removesuffix("Search"), [observation]
    for line in shown.splitlines():
        if line.startswith("agent_0> "):
            parts.append(f"{line}\n{env.step(line.removeprefix('agent_0> '))[0].replace(request, '… ')}")
    for real, written in zip(parts, shown.strip().split("\n\n"), strict=True):
        assert real.startswith(written.removesuffix("…"))
