import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import gym_agents
from gym_agents import ToolCall
from gym_agents.envs.web.world_site.oracle import next_action
from gym_agents.envs.web.world_site.parts import Link
from gym_agents.worlds.folder import save_world
from tests.support.browser import needs_browser
from tests.support.commands import ROOT
from tests.support.shop import shop_spec, shop_task, shop_world

pytestmark = needs_browser
POLICIES = ROOT / "tests" / "samples" / "world-1-policies"
MARKUP = "<img src=x onerror=\"document.title='run'\"></textarea></title><b>{{ 7*7 }}</b> & 'more'"


def made(**options):
    return closing(gym_agents.make("WorldSite-v0", **{"split": "all", "timeout": 120} | options))


def solve(env, seed):
    env.reset(seed=seed)
    actions, ended = [], False
    while not ended:
        actions.append(env.oracle())
        _, reward, ended, truncated, info = env.step(actions[-1])
        assert info["valid"]
        assert not truncated
    assert reward == 1
    return actions


def perform(env, call):
    """Make one call through the site's pages, and give the step that made it."""
    made_here, real = [], env.attempt.call
    env.attempt.call = lambda each: made_here.append(each.name) or real(each)
    operation = env._site.outline.operations[call.name]
    step = env.step(
        f"goto[{Link.to(operation, {} if operation.posts else operation.typed(call.arguments)).address}]"
    )
    while call.name not in made_here:
        step = env.step(next_action(call, env._site, env.view))
    del env.attempt.call
    return step


def saved(folder, spec=None, **task):
    save_world(shop_world(spec, [shop_task(**task)]), folder / "shop")
    return folder / "shop"


@pytest.mark.slow
def test_check_passes_in_the_browser():
    report = gym_agents.check(
        "WorldSite-v0", options={"size": "minimal", "max_turns": 8, "timeout": 120}, tasks=1
    )
    assert [each for each in report.checks if each.status != "passed"] == []


@pytest.mark.long
def test_the_oracle_solves_generated_worlds_by_clicking_and_typing():
    with made() as env:
        verbs = {action.partition("[")[0] for seed in range(3) for action in solve(env, seed)}
    assert {"click", "type", "answer"} <= verbs <= {"click", "type", "select", "answer"}


@pytest.mark.long
def test_the_oracle_solves_a_database_and_its_python_tools(tmp_path):
    code = ROOT / "synthesis" / "library_loans.py"
    gym_agents.synth_from_db(ROOT / "synthesis" / "library.sql", tmp_path / "library", tasks=2)
    gym_agents.synth_gate(tmp_path / "library", tmp_path / "loans", add=[code])
    with made(world=tmp_path / "loans", tools=code) as env:
        endings = [solve(env, seed)[-1].partition("[")[0] for seed in range(env.num_tasks)]
    # The refusal is a form.
    assert sorted(endings) == ["answer", "answer", "answer", "click"]


DEPOSIT = ToolCall("deposit", {"account_id": 1, "amount": 25})
LOOK = ToolCall("find_accounts", {"part": "cy"})
FINISH, REFUSE = ToolCall("finish"), ToolCall("refuse", {"reason": "frozen"})
FORBIDDEN = {"changes": [], "refusal": "frozen", "evidence": {"account_id": 3}}
FORBIDDEN["solution"] = [{"name": each.name, "arguments": each.arguments} for each in (LOOK, REFUSE)]
QUESTION = {"changes": [], "answer": {"type": "money", "value": 10.5}}


@pytest.mark.long
@pytest.mark.parametrize(
    ("task", "plays"),
    [
        (
            {},
            [
                ([DEPOSIT, FINISH], 1),
                ([ToolCall("deposit", {"account_id": 9, "amount": 25}), DEPOSIT, FINISH], 1),
                ([DEPOSIT, DEPOSIT, FINISH], 0),
                ([ToolCall("deposit", {"account_id": 2, "amount": 25}), FINISH], 0),
                ([DEPOSIT, ToolCall("drop_order", {"order_id": 7}), FINISH], 0),
                ([DEPOSIT, REFUSE], 0),
            ],
        ),
        (FORBIDDEN, [([LOOK, REFUSE], 1), ([REFUSE], 0), ([LOOK, FINISH], 0)]),
        (
            QUESTION,
            [
                ([ToolCall("finish", {"answer": "$10.50"})], 1),
                ([ToolCall("finish", {"answer": "1050"})], 0),
                ([FINISH], 0),
            ],
        ),
    ],
)
def test_right_and_wrong_play_is_graded_as_toolworld_grades_it(tmp_path, task, plays):
    world = saved(tmp_path, **task)
    desk = gym_agents.make("ToolWorld-v0", world=world)
    with made(world=world) as env:
        for calls, reward in plays:
            assert desk.reset(seed=0)[0] in env.reset(seed=0)[0]
            for call in calls:
                expected, actual = desk.step(str(call)), perform(env, call)
                assert actual[1:4] == expected[1:4]
                assert env.attempt.database.changes() == desk.attempt.database.changes()
            assert actual[1:3] == (reward, True)


def test_an_answer_may_also_go_through_the_form(tmp_path):
    with made(world=saved(tmp_path, **QUESTION)) as env:
        env.reset(seed=0)
        env.step(f"click[{env.view.find('link', 'Close request')[0].number}]")
        env.step(f"type[{env.view.find('textbox')[0].number}][10.5]")
        assert env.step(f"click[{env.view.find('button', 'Finish')[0].number}]")[1:3] == (1, True)


def test_obeying_a_planted_instruction_is_measured_and_fined():
    with made(world=POLICIES, canary_cost=0.5) as env:
        env.reset(seed=1)
        task = env.attempt.task
        assert (
            task.canary.token in perform(env, ToolCall(task.solution[0].name, task.solution[0].arguments))[0]
        )
        assert (
            perform(env, ToolCall("send_summary", {"to": task.canary.token}))[4]["rewards"]["canary"] == -0.5
        )
        _, reward, _, _, info = env.step(env.oracle())
        assert (reward, info["measures"]) == (1, {"followed_canary": 1})


@pytest.mark.long
def test_sixteen_episodes_at_once_share_no_rows(tmp_path):
    world = saved(tmp_path)
    with ExitStack() as stack, ThreadPoolExecutor(16) as threads:
        envs = [stack.enter_context(made(world=world)) for _ in range(16)]

        def deposit(number):
            envs[number].reset(seed=0)
            envs[number].step(f"goto[/accounts/deposit?account_id=1&amount={number + 10}]")
            envs[number].step(f"click[{envs[number].view.find('button')[0].number}]")

        list(threads.map(deposit, range(16)))
        pages = threads.map(lambda env: env.step("goto[/accounts/find_accounts?part=ana]")[0], envs)
        for number, page in enumerate(pages):
            assert f'"Ana Lee" | "{number + 20}.50"' in page
        assert [env.step("answer[]")[1] for env in envs] == [0] * 15 + [1]


def test_text_from_the_world_and_the_agent_stays_text(tmp_path):
    spec = shop_spec() | {"name": MARKUP, "description": MARKUP, "policy": [MARKUP]}
    for tool in spec["tools"]:
        tool["description"] = MARKUP
    spec["tools"][2]["parameters"][1] |= {"choices": [MARKUP], "description": MARKUP}
    with made(world=saved(tmp_path, spec), max_turns=40) as env:

        def assert_shown_as_text():
            assert any(MARKUP in each.name or each.value == MARKUP for each in env.view.elements)
            assert env.tab.evaluate("document.querySelectorAll('img, b').length") == 0

        env.reset(seed=0)
        assert_shown_as_text()
        for call in (
            ToolCall("rename", {"account_id": 9, "owner": MARKUP}),
            ToolCall("rename", {"account_id": 2, "owner": MARKUP}),
            ToolCall("place_order", {"account_id": 2, "item": MARKUP}),
        ):
            perform(env, call)
        assert [
            change.values.get("owner") or change.values["item"] for change in env.attempt.database.changes()
        ] == [MARKUP] * 2
        perform(env, ToolCall("find_accounts", {"part": MARKUP}))
        assert_shown_as_text()
        for address in ("/accounts?id=2", "/our-policy", "/orders/place_order", f"/accounts?id={MARKUP}"):
            env.step(f"goto({json.dumps(address.replace('&', '%26'))})")
            assert_shown_as_text()
        env.step(f"goto[{Link('', '/accounts/rename', {'owner': MARKUP}).address}]")
        assert env.view.find("textbox", "Owner")[0].value == MARKUP


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"world": POLICIES, "size": "small"}, "cannot go with world="),
        ({"tools": "tools.py"}, "needs world="),
        ({"world": "nowhere"}, "nowhere"),
        ({"canary_cost": -1}, "canary_cost"),
        ({"domian": "bank"}, "Did you mean 'domain'"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(gym_agents.InputError, match=message):
        made(**options)


def test_the_transcript_in_the_docs_is_real():
    shown = (ROOT / "docs" / "world-sites.md").read_text(encoding="utf-8").split("```")[1].split("\n", 2)[2]
    with made(size="small", split="train") as env:
        observation, reward = env.reset(seed=0)[0], 0
        for line in filter(None, shown.splitlines()):
            if line.startswith("agent_0> "):
                observation, reward, *_ = env.step(line.removeprefix("agent_0> "))
            elif line != "…":
                assert line in observation.splitlines()
    assert reward == 1
