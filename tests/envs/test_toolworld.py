import json

import pytest

import gym_agents


@pytest.fixture
def env(tiny_world):
    env = gym_agents.make("ToolWorld-v0", world=tiny_world)
    env.reset(seed=0)
    return env


@pytest.mark.long
def test_stored_worlds_pass_check(worlds):
    report = gym_agents.check("ToolWorld-v0", options={"world": worlds})
    assert {each.status for each in report.checks} == {"passed"}, report


@pytest.mark.long
@pytest.mark.parametrize("env_id", ["SynthWorld-v0", "GuessNumber-v0", "Nim-v0", "Handshake-v0"])
def test_generated_and_example_environments_pass_check(env_id):
    report = gym_agents.check(env_id, tasks=4 if env_id == "SynthWorld-v0" else 15)
    assert {each.status for each in report.checks} == {"passed"}, report


def test_all_tasks_of_a_world_share_their_instructions_and_tools(env):
    infos = [env.reset(seed=seed)[1] for seed in range(5)]
    assert len({json.dumps([info["instructions"], info["tools"]]) for info in infos}) == 1
    infos[0]["tools"][0]["name"] = "spoilt"
    assert env.reset(seed=0)[1]["tools"] == infos[1]["tools"]


def test_the_right_write_is_paid_only_once_the_agent_finishes(env):
    steps = [env.step(env.oracle())[1:3] for _ in range(3)]
    assert steps == [(0, False), (0, False), (1, True)]


def test_the_oracle_goes_on_from_wherever_the_agent_left_off(env):
    twin = env.fork()
    twin.step(twin.oracle())
    env.step("hello")
    env.step(twin.oracle())
    assert env.step(env.oracle())[1] == 1


def test_the_state_key_follows_the_rows_and_not_the_turns(env):
    keys = [env.reset(seed=0)[1]["state_key"], env.step("junk")[4]["state_key"]]
    keys += [env.step(env.oracle())[4]["state_key"] for _ in range(2)]
    assert keys[0] == keys[1] == keys[2] != keys[3]
