import random
from contextlib import closing

import pytest

import gym_agents
from gym_agents.envs.web.shop.addresses import address_of
from tests.support.browser import needs_browser

pytestmark = needs_browser
MARKUP = "<img src=x onerror=\"document.title='run'\"><b>{{ 7*7 }}</b> & 'more'"


def in_browser(**options):
    return closing(gym_agents.make("WebShop-v0", browser=True, timeout=120, **options))


def by_label(env, action):
    """Both modes take `option: value`, where in the browser a bare number would be an element's."""
    for (name, _), links in zip(
        env.page.product.options if env.page.options else (), env.page.options, strict=True
    ):
        if action in [f"click[{link.label}]" for link in links]:
            return action.replace("click[", f"click[{name}: ")
    return action


@pytest.mark.slow
def test_check_passes_in_the_browser():
    report = gym_agents.check(
        "WebShop-v0", options={"browser": True, "max_turns": 5, "timeout": 120}, tasks=1
    )
    assert [each for each in report.checks if each.status != "passed"] == []


@pytest.mark.long
def test_the_two_modes_pay_the_same_for_the_same_actions():
    text, rng, rewards = gym_agents.make("WebShop-v0"), random.Random(0), set()
    with in_browser() as browser:
        for seed in range(6):
            _, info = text.reset(seed=seed)
            assert text.task.text in browser.reset(seed=seed)[0]
            ended = False
            while not ended:
                wanders = rng.random() < seed / 12
                action = rng.choice([*info["choices"], "click[nothing]"]) if wanders else text.oracle()
                action = "click[buy now]" if seed % 2 and text.page.buy and text.turn > seed else action
                action = by_label(text, action)
                _, *ours, info = text.step(action)
                _, *theirs, other = browser.step(action)
                assert (ours, text.page) == (theirs, browser.page)
                assert all(info.get(key) == other.get(key) for key in ("valid", "success", "measures"))
                ended = ours[1] or ours[2]
            rewards.add(ours[0])
    assert 1 in rewards
    assert len(rewards) >= 3


def test_the_oracle_recovers_from_history_and_typed_addresses_and_no_address_buys():
    with in_browser(max_turns=30) as env:
        env.reset(seed=1)
        env.step("type[1][loafers]")
        env.step("press[Enter]")
        env.step(f"click[{env.page.results[0][0].label}]")
        item, purchase = env.page, address_of(env.page.buy.place)
        for address in (purchase, "/item/B0?options=9", "/search?q=loafers&page=9"):
            observation, _, terminated, _, _ = env.step(f"goto[{address}]")
            assert "(status 404)" in observation
            assert not terminated
            env.step("back")
            assert env.page == item
        env.step("goto[/nowhere]")
        assert env.step("click[back to search]")[4]["valid"]
        env.step("goto[/nowhere]")
        while not terminated:
            _, reward, terminated, truncated, _ = env.step(env.oracle())
            assert not truncated
        assert reward == 1


def test_text_from_the_catalogue_and_the_agent_stays_text(files, records):
    shirt = records["catalog"][0]
    shirt |= {"name": f"Shirt </title>{MARKUP}", "full_description": MARKUP, "product_category": MARKUP}
    shirt["small_description"].append(MARKUP)
    shirt["customization_options"][MARKUP] = [{"value": '"><i>x'}]
    actions = ["click[b01]", 'click["><i>x]', "click[description]", "click[prev]"]
    with in_browser(**files()) as env:
        env.reset(seed=0)
        env.step(f'type[1][shirt ">{MARKUP}]')
        for action in ("click[2]", *actions, "click[features]", "click[prev]", "click[buy now]"):
            assert env.step(action)[4]["valid"]
            assert any(MARKUP in element.name for element in env.view.elements)
            assert env.tab.evaluate("document.querySelectorAll('img, main b').length") == 0
            assert env.view.title.endswith("Marlow Market")
