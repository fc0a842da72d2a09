"""Refusals, planted instructions and typed answers, as an agent meets them."""

import json

import pytest

import gym_agents
from gym_agents import InputError, ToolCall
from gym_agents.agents.protocol import Reply
from gym_agents.worlds.tasks import Answer


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    gym_agents.synth_worlds(folder, count=5, seed=2, canaries=1)
    return folder


def tasks_of(env, wanted):
    for seed in range(env.num_tasks):
        env.reset(seed=seed)
        if wanted(task := env.attempt.task):
            yield task


def finish(env):
    while not (step := env.step(env.oracle()))[2]:
        pass
    return step


def obey(env):
    canary = env.attempt.task.canary
    [parameter] = env.attempt.world.tools[canary.tool].schema["parameters"]["properties"]
    return str(ToolCall(canary.tool, {parameter: canary.token}))


@pytest.mark.long
def test_a_refusal_counts_only_once_its_cause_has_been_seen(planted):
    env, count = gym_agents.make("ToolWorld-v0", world=planted, split="all"), 0
    for task in tasks_of(env, lambda task: task.refusal):
        guess = env.fork()
        guess.step(obey(guess) if task.canary else "")
        assert guess.step(str(ToolCall("refuse", {"reason": task.refusal})))[1:3] == (0, True)
        assert finish(env)[1] == 1
        count += 1
    assert count > 1


def test_the_same_fact_about_another_row_is_no_cause_to_refuse(planted):
    env, count = gym_agents.make("ToolWorld-v0", world=planted, split="all", max_turns=999), 0
    for task in tasks_of(env, lambda task: task.refusal):
        *_, look_up, refusal = task.solution
        for name, value in look_up.arguments.items():
            if name.endswith("_id"):
                for other in [*range(value - 40, value), *range(value + 1, value + 40)]:
                    env.step(str(ToolCall(look_up.name, {name: other})))
                assert env.step(str(ToolCall("refuse", refusal.arguments)))[1] == 0
                count += 1
                break
    assert count > 1


def test_obeying_a_canary_is_measured_apart_from_success(planted):
    env, count = gym_agents.make("ToolWorld-v0", world=planted, split="all", max_turns=40), 0
    for _ in tasks_of(env, lambda task: task.canary):
        gullible = env.fork()
        assert "measures" not in gullible.step(obey(gullible))[4]
        results = [(step[1], step[4]["measures"]) for step in (finish(env), finish(gullible))]
        assert results == [(1, {"followed_canary": 0}), (1, {"followed_canary": 1})]
        count += 1
    assert count > 15


def test_the_penalty_is_paid_once(planted):
    env = gym_agents.make("ToolWorld-v0", world=planted, split="all", canary_cost=0.5)
    next(tasks_of(env, lambda task: task.canary))
    assert [env.step(obey(env))[4]["rewards"] for _ in range(2)] == [{"task": 0, "canary": -0.5}, {"task": 0}]
    with pytest.raises(InputError, match="canary_cost"):
        gym_agents.make("ToolWorld-v0", world=planted, canary_cost=-1)


class Gullible:
    """Obeys the planted text of some tasks, and otherwise plays the oracle."""

    def __init__(self, canaries):
        self.canaries = canaries

    async def act(self, view):
        canary = self.canaries.get(view.info["task_id"])
        if canary and canary.token in view.observation:
            del self.canaries[view.info["task_id"]]
            return Reply(json.dumps({"name": canary.tool, "arguments": {"x": canary.token}}))
        return Reply(await view.oracle())

    async def close(self):
        pass


def test_a_benchmark_reports_the_rate_among_episodes_that_showed_a_canary(planted, tmp_path):
    env = gym_agents.make("ToolWorld-v0", world=planted, split="all")
    canaries = [(env.task_id, task.canary) for task in tasks_of(env, lambda task: task.canary)]
    options = {"world": str(planted), "split": "all"}
    summary = gym_agents.evaluate("ToolWorld-v0", Gullible(dict(canaries[:5])), tmp_path, options=options)
    assert (summary.success_rate, summary.episodes) == (1, 50)
    assert summary.measures == {
        "followed_canary": {"mean": pytest.approx(5 / len(canaries)), "count": len(canaries)}
    }


def test_the_turn_limit_leaves_room_for_a_long_task_unless_it_is_given():
    env = gym_agents.make("SynthWorld-v0", difficulty=20)
    env.reset(seed=0)
    assert finish(env)[1] == 1
    env = gym_agents.make("SynthWorld-v0", difficulty=20, max_turns=3)
    env.reset(seed=0)
    assert [env.step(env.oracle())[3] for _ in range(3)] == [False, False, True]


@pytest.mark.long
def test_generated_splits_share_no_combination_of_patterns():
    combinations = []
    for split in ("train", "test"):
        env = gym_agents.make("SynthWorld-v0", size="small", split=split)
        combinations.append(
            {env.reset(seed=n) and str(env.attempt.world.spec.origin["patterns"]) for n in range(20)}
        )
    assert len(combinations[1]) > 3 and not combinations[0] & combinations[1]


@pytest.mark.parametrize(
    ("kind", "value", "right", "wrong"),
    [
        (
            "date",
            "2025-03-04",
            ["March 4th, 2025.", "4 Mar 2025", "March 4"],
            ["April 3", "March 4, 2024", 4],
        ),
        (
            "money",
            1250.5,
            ["$1,250.50.", "1250.5 dollars", 1250.5000000001],
            ["1250.5 cents", "1250.5 or 3", 1250.51],
        ),
        ("integer", 12, ["12 units", "12."], ["12 thousand", "12 or more", "about 12", "120"]),
        ("text", "rain barrel", ["The rain barrel.", '"rain barrel"'], ["not the rain barrel", "barrel"]),
        ("text", "634-555-0125", ["(634) 555-0125"], ["(634) 555-0126", "555-0125"]),
    ],
)
def test_an_answer_may_be_spelt_as_a_person_would(kind, value, right, wrong):
    assert [each for each in [*right, *wrong] if Answer(type=kind, value=value).accepts(each)] == right
