from dataclasses import replace

import pytest

from gym_agents import Ending, Episode, Seat, Task, Turn
from gym_agents.benchmarks.report.viewing import view
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.rollout.run_folder import open_run
from tests.support.browser import skip_without_browser

RUDE = (
    '</script></pre><img src=x onerror="document.title=1"><script>document.title=1</script><!-- {{ 7*7 }} NaN'
)


def episode(number, reply="go", **fields):
    solved = number % 4 == 0
    turn = Turn("agent_0", 0, f"Room {number}.", reply, reply, rewards={"task": float(solved)})
    seats = {"agent_0": Seat(rewards=turn.rewards, success=solved)}
    return replace(
        Episode(Task("Rooms-v0"), f"test-{number}", 0, Ending.TERMINATED, (turn,), seats), **fields
    )


@pytest.fixture(scope="module")
def browser():
    skip_without_browser()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require_browser())


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of some episodes, and fails if it raises an error or asks for anything."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def open_page(episodes, name="Rooms-v0"):
        settings = {
            "env": name,
            "split": "test",
            "agent": {"name": name},
            "tasks": len(episodes),
            "attempts": 1,
        }
        with open_run(tmp_path, settings) as log:
            for each in episodes:
                log.append(each)
        page.goto(f"file://{view(tmp_path).out}")
        page.wait_for_selector("#episodes[aria-busy=false]")
        return page

    yield open_page
    page.close()
    assert faults == []


def test_any_of_10000_episodes_can_be_found_and_opened(show):
    page = show([episode(number) for number in range(10_000)])
    assert page.inner_text("#count") == "1\u2013100 of 10,000 episodes"
    page.select_option("#outcome", "solved")
    assert page.inner_text("#count").endswith("of 2,500 episodes")
    page.click("#later")
    page.click("#list button:nth-child(2)")
    assert page.inner_text("#episode h3") == "test-404#0 solved"
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#episode h3") == "test-408#0 solved"
    page.fill("#search", "ROOM 9999.")
    assert page.inner_text("#count") == "0 episodes"
    page.select_option("#outcome", "failed")
    assert (page.inner_text("#count"), page.inner_text("#episode mark")) == ("1 episode", "Room 9999.")
    page.fill("#search", ".*")
    assert page.inner_text("#count") == "0 episodes"


def test_text_stays_text_everywhere(show):
    text = RUDE + "\ud800\u2028\0"
    seat = Seat(RUDE, ({"name": RUDE},), RUDE, {RUDE: 1.0}, measures={RUDE: 1}, artifacts={RUDE: RUDE})
    turn = Turn(RUDE, 0, RUDE, text, "other", rewards={RUDE: 1.0}, extras={"shown": RUDE})
    rude = episode(0, turns=(turn,), seats={RUDE: seat, "b": seat}, task_type=RUDE, group=RUDE)
    not_finite = episode(2, RUDE, ending=Ending.ERROR, error=RUDE, seats={"a": Seat(rewards={"task": 1e999})})
    page = show([rude, episode(1), not_finite], name=RUDE)
    units = page.evaluate("[...document.querySelector('.reply').textContent].map(c => c.codePointAt(0))")
    assert units == list(map(ord, text))
    page.select_option("#outcome", "error")
    assert page.text_content("#episode pre.error") == page.text_content(".reply") == RUDE
    assert page.title() == f"{RUDE}, test split"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_a_huge_reply_shows_its_match_and_opens_whole(show):
    reply = "word " * 100_000 + "needle"
    page = show([episode(0, reply)])
    assert len(page.text_content(".reply")) < 21_000
    page.fill("#search", "needle")
    assert page.inner_text(".reply mark") == "needle"
    page.click(".reply button")
    assert page.text_content(".reply") == reply


def test_seats_asides_help_and_reward_parts_fit_a_phone_in_the_dark(show):
    turns = (
        Turn("left_0", 0, "Remember.", "a note", None),
        Turn("left_0", 0, "x" * 500, "go", "go", rewards={"task": 1, "help": -0.25}, extras={"helped": True}),
        Turn("right_0", 1, "Your move.", "??", "??", valid=False),
    )
    page = show([episode(0, turns=turns, seats={"left_0": Seat(), "right_0": Seat()})])
    assert page.locator(".turn .tag").all_inner_texts() == ["aside", "helped", "invalid"]
    assert "reward: task 1, help -0.25" in page.inner_text("#episode")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Seat", exact=True).select_option("right_0")
    assert page.locator(".reply:visible").all_inner_texts() == ["??"]
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
