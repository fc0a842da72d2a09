import time

import pytest

import gym_agents
from gym_agents.core.errors import InputError
from gym_agents.envs.web.miniwob import catalog
from gym_agents.envs.web.miniwob.solvers import SOLVERS
from tests.support.browser import needs_browser
from tests.support.commands import ROOT

pytestmark = needs_browser


@pytest.fixture(autouse=True)
def pages_installed():
    try:
        catalog.pages_folder()
    except InputError as error:
        pytest.skip(str(error))


def make(task, **options):
    return gym_agents.make("MiniWoB-v0", task=task, timeout=60, **options)


@pytest.mark.slow
def test_check_passes():
    report = gym_agents.check(
        "MiniWoB-v0", options={"task": "click-link", "timeout": 60, "max_turns": 4}, tasks=1
    )
    statuses = {each.name: each.status for each in report.checks}
    assert statuses.pop("splits") == "not promised"
    assert set(statuses.values()) == {"passed"}, report


@pytest.mark.long
def test_the_scripted_solvers_solve_their_pages():
    solved, unmarked = set(), set()
    with make("scripted") as env:
        for seed in range(len(SOLVERS)):
            _, info = env.reset(seed=seed)
            if {each.role for each in env.unwrapped.view.find()} == {"clickable"}:
                unmarked.add(info["task_type"])
            while not any((result := env.step(env.unwrapped.oracle()))[2:4]):
                assert result[4]["valid"], result
            assert result[1] == 1, result
            solved.add(info["task_type"])
    assert len(solved) >= 40 and not solved & set(catalog.BEYOND_TEXT)
    assert unmarked >= {"click-link", "ascending-numbers", "grid-coordinate"}


@pytest.mark.long
@pytest.mark.parametrize("task", ["stock-market", "terminal", "choose-date"])
def test_a_page_with_timers_or_dates_repeats_however_slowly_it_is_played(task):
    def play(pause):
        seen = [env.reset(seed=3)]
        for action in ("wait", "hover[1]", "click[1]"):
            time.sleep(pause)
            seen.append(env.step(action))
        return seen

    with make(task) as env:
        assert play(0) == play(0.2)


def test_a_click_on_an_icon_that_hovering_swaps_does_not_scroll_the_page():
    with make("social-media") as env:
        for _ in range(3):
            for number in (2, 3, 4):
                env.reset(seed=0)
                env.step(f"click[{number}]")
                assert "scrolled" not in env.unwrapped.view.parts[0]


def test_the_copying_solver_finds_the_answer_field_in_either_place():
    firsts = set()
    with make("copy-paste", split="test") as env:
        for seed in range(5):
            env.reset(seed=seed)
            firsts.add(env.unwrapped.view.find("textbox")[0].hint)
            assert [env.step(env.unwrapped.oracle())[1] for _ in range(2)] == [0, 1]
    assert firsts == {"answer-input", "to-copy"}


def test_page_time_passes_a_second_an_action_and_never_ends_an_episode():
    with make("button-delay") as env:
        seconds = int(env.reset(seed=1)[0].split("wait ")[1].split()[0])
        for action in ["wait"] * 12 + ["click[1]"] + ["wait"] * (seconds - 1):
            assert not any(env.step(action)[1:4])
        _, reward, terminated, _, info = env.step("click[2]")
        assert (reward, terminated, info["measures"]) == (1, True, {"raw_reward": 1})


@pytest.mark.parametrize("paid", ["success", "score"])
def test_a_nearly_right_answer_is_no_success_and_is_paid_only_on_request(paid):
    with make("click-checkboxes-large", reward=paid) as env:
        env.reset(seed=0)
        boxes = len(env.unwrapped.view.find("checkbox"))
        assert not env.step("goto[/miniwob/click-test.html]")[4]["valid"]
        while (action := env.unwrapped.oracle()).startswith("check"):
            env.step(action)
        env.step("click[1]")
        _, reward, terminated, _, info = env.step(action)
    assert terminated and not info["success"]
    assert reward == pytest.approx((boxes - 2) / boxes if paid == "score" else 0)


def test_tasks_are_chosen_by_name_or_group_and_the_docs_list_those_beyond_text():
    def pages(task):
        env = make(task).unwrapped
        return {env.draw(seed).page for seed in range(130)}

    assert len(pages("all")) == 130
    assert pages("all") - pages("text") == set(catalog.BEYOND_TEXT)
    assert pages("click-link, miniwob/enter-text-v1") == {"click-link", "enter-text"}
    assert make("scripted").unwrapped.has_oracle and not make("all").unwrapped.has_oracle
    with pytest.raises(InputError, match="Did you mean 'click-link'"):
        make("click-lnk")
    rows = (ROOT / "docs" / "web.md").read_text(encoding="utf-8").lower().splitlines()
    for name, need in catalog.BEYOND_TEXT.items():
        assert any(row.startswith(f"| {need}") and f"`{name}`" in row for row in rows), name
