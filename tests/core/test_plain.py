import io
import re

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.agents import Reply
from gym_agents.cli import main
from tests.support import plain_envs

MODULE = plain_envs.__name__
REGISTERED = "outside/Ladder-v3"


class Counter:
    """Thinks first, and is right only after an even number. Its other replies make the environment raise."""

    def __init__(self, always=True):
        self.always = always

    async def act(self, view):
        number = int(re.search("[0-9]+", view.observation)[0])
        return Reply(f"<think>Hm.</think>{number + 1 if self.always or number % 2 == 0 else 'no idea'}")

    async def close(self):
        pass


@pytest.fixture(autouse=True)
def fresh_notes(monkeypatch):
    monkeypatch.setattr("gym_agents.core.notes._noted", set())


def test_rewards_stay_as_they_are_and_success_is_not_made_up(tmp_path, caplog):
    summary = gym_agents.evaluate(f"{MODULE}:Ladder", Counter(), tmp_path, tasks=4)
    assert caplog.text.count("not held out") == caplog.text.count("success_at") == 1
    assert (summary.mean_reward, summary.errors, summary.success_rate) == (4, 0, None)


def test_an_action_that_raises_is_the_agents_failure(tmp_path):
    raw = plain_envs.Ladder()
    even = sum(raw.reset(seed=seed)[1]["number"] % 2 == 0 for seed in range(20))
    summary = gym_agents.evaluate(REGISTERED, Counter(always=False), tmp_path, tasks=20)
    assert 0 < even < 20 and (summary.errors, summary.success_rate) == (0, even / 20)
    assert summary.mean_turns == (even + 3 * (20 - even)) / 20


def test_a_bug_is_not_the_agents_failure():
    env = gym_agents.make(f"{MODULE}:Buggy")
    env.reset(seed=0)
    assert env.step("outside its space")[4] == {"valid": False}
    with pytest.raises(AttributeError):
        env.step("1")


@pytest.mark.parametrize(("options", "turns"), [({}, 100), ({"max_turns": 5}, 5)])
def test_an_endless_episode_is_cut_off(tmp_path, caplog, options, turns):
    summary = gym_agents.evaluate(f"{MODULE}:Ladder", "noop", tmp_path, tasks=1, options=options)
    assert (summary.mean_turns, summary.endings) == (turns, {"truncated": 1})
    assert ("cut off" in caplog.text) == (not options)


@pytest.mark.parametrize(("success_at", "rate"), [(4, 1), (4.5, 0)])
def test_success_at_sets_what_counts_as_success(tmp_path, success_at, rate):
    options = {"success_at": success_at}
    summary = gym_agents.evaluate(f"{MODULE}:Ladder", Counter(), tmp_path, tasks=2, options=options)
    assert summary.success_rate == rate


def test_an_environment_that_asks_for_tags_gets_them():
    env = gym_agents.make(f"{MODULE}:Tagged")
    _, info = env.reset(seed=0)
    assert env.step(f"<action>{info['number'] + 1}</action>")[1] == 2


@pytest.mark.parametrize("env", [REGISTERED, f"{MODULE}:{REGISTERED}"])
def test_it_passes_check(env):
    report = gym_agents.check(env, tasks=3)
    assert report.ok, report


def test_it_is_played_by_hand(monkeypatch, capsys):
    number = plain_envs.Ladder().reset(seed=0)[1]["number"]
    monkeypatch.setattr("sys.stdin", io.StringIO(f"what\n{number + 1}\n"))
    with pytest.raises(SystemExit, match="0"):
        main(["play", f"{MODULE}:Ladder", "-o", "rungs=1"])
    shown = capsys.readouterr().out
    assert "not valid" in shown and "ended, reward 2" in shown


def test_it_is_trained_on(tmp_path, tiny_model):
    stages = {"grpo": {"steps": 1, "tasks": 2, "group_size": 2, "learning_rate": 1e-3}}
    recipe = {"env": REGISTERED, "model": tiny_model, "max_tokens": 3, "stages": stages}
    result = gym_agents.train(recipe, tmp_path)
    assert (result.steps, result.errors) == (1, 0)


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        (f"{MODULE}:Buttons", {}, "not a text environment: its actions are Discrete"),
        (f"{MODULE}:OldApi", {}, "returned 4 values"),
        (REGISTERED, {"rungs": "two"}, "whole number"),
        (REGISTERED, {"success_at": "high"}, "must be a number"),
        ("FrozenLake-v1", {}, "Did you mean 'FrozenLake-v0'"),
        ("Sums-v0", {"success_at": 1}, "Unknown Sums-v0 option 'success_at'"),
    ],
)
def test_what_cannot_be_played_is_named(env, options, message):
    with pytest.raises(InputError, match=message):
        made = gym_agents.make(env, **options)
        made.reset(seed=0)
        made.step("1")
