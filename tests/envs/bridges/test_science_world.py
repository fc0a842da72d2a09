import gc
import signal
from contextlib import closing

import pytest

import gym_agents
from gym_agents.benchmarks.checks.suite import make_subject, run_check
from gym_agents.envs.bridges.science_world import variations_of

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("needs_science_world")]

TASK = "lifespan-longest-lived"


@pytest.fixture(scope="module")
def env(needs_science_world):
    with closing(gym_agents.make("ScienceWorld-v0", task=TASK, progress=0.5, max_turns=12)) as made:
        yield made


def test_the_packages_gold_path_wins_after_bad_actions(env):
    with env.simulator.running() as server:
        server.load(TASK, 0, "", generateGoldPath=True)
        gold = server.get_gold_action_sequence()
    observation, info = env.reset(seed=0)
    assert "longest life span" in observation and gold[0] in info["choices"]
    for junk in ("dance", "", "\ud800", "x" * 100_000):
        _, reward, terminated, _, info = env.step(junk)
        assert (reward, terminated, info["valid"]) == (0, False, False)
    parts, actions = [], iter(gold)
    while not terminated:
        _, _, terminated, _, info = env.step(next(actions))
        parts.append(info["rewards"])
    assert info["success"] and info["measures"]["score"] == 100
    assert sum(part["task"] for part in parts) == 1
    assert sum(part["progress"] for part in parts) == pytest.approx(0.5)


def test_a_wrong_focus_loses_and_the_turn_limit_only_truncates(env):
    env.reset(seed=0)
    assert env.step("focus on air")[1:4] == (0, True, False)
    env.reset(seed=0)
    assert [env.step("inventory")[2:4] for _ in range(12)][-2:] == [(False, False), (False, True)]


def test_a_dressed_command_is_read_and_a_pending_question_is_a_state_of_its_own(env):
    key = env.reset(seed=0)[1]["state_key"]
    info = env.step("`look around`.")[4]
    assert info["valid"] and info["state_key"] == key
    observation, *_, info = env.step("open door")
    assert "Ambiguous" in observation and info["state_key"] != key


def test_the_splits_are_the_simulators_own(env):
    with env.simulator.running() as server:
        for name in ("boil", TASK):
            server.load(name, 0, "")
            for split in ("train", "dev", "test"):
                ours = variations_of(server.get_max_variations(name), split)
                assert list(ours) == getattr(server, f"get_variations_{split}")()
        assert env.num_tasks == len(server.get_variations_train())


def test_a_dead_java_process_is_an_infrastructure_error_until_the_next_reset(env, caplog):
    env.reset(seed=0)
    env.simulator.process.kill()
    env.simulator.process.wait()
    with pytest.raises(gym_agents.InfrastructureError):
        env.step("look around")
    gc.collect()
    assert not caplog.records
    assert env.reset(seed=0)[1]["task_type"] == TASK


def test_a_hung_java_process_is_ended_and_is_an_infrastructure_error(env, monkeypatch):
    env.reset(seed=0)
    process = env.simulator.process
    process.send_signal(signal.SIGSTOP)
    monkeypatch.setattr("gym_agents.envs.bridges.deadline.ANSWER_SECONDS", 0.2)
    with pytest.raises(gym_agents.InfrastructureError, match="no answer"):
        env.step("look around")
    assert process.returncode == -signal.SIGKILL


def test_check_says_what_is_not_promised():
    subject = make_subject("ScienceWorld-v0", {}, tasks=1)
    names = ["farama", "repeats", "interleaving", "threads", "hash_seed", "forks_equal", "oracle"]
    assert {run_check(name, subject).status for name in names} == {"not promised"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "boyl"}, "Did you mean 'boil'"),
        ({"simplifications": "opendoor"}, "Did you mean 'openDoors'"),
        ({"simplifications": "noElectricalAction"}, "cannot be solved"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gym_agents.InputError, match=message):
        gym_agents.make("ScienceWorld-v0", **options)
