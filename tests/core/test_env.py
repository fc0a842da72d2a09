import random

import gymnasium
import pytest

import gym_agents
from gym_agents import AnyText, InputError, Outcome, ReplayError
from tests.support.envs import Countdown, Sums


def test_a_solved_episode_pays_one_and_reports_it():
    env = Sums()
    observation, info = env.reset(seed=3)
    first, second = map(int, observation.rstrip("?").split("+"))
    assert info["instructions"] == "Reply with the sum."
    _, reward, terminated, truncated, info = env.step(f"<think>hm</think><action>{first + second}</action>")
    assert (reward, terminated, truncated) == (1.0, True, False)
    assert (info["valid"], info["success"], info["rewards"]) == (True, True, {"task": 1.0})


@pytest.mark.parametrize("action", ["nonsense", None, 7])
def test_a_bad_action_costs_a_turn_and_leaves_the_state_key(action):
    env = Countdown(max_turns=2)
    _, before = env.reset(seed=0)
    *_, terminated, truncated, info = env.step(action)
    assert (terminated, truncated, info["valid"], info["state_key"]) == (
        False,
        False,
        False,
        before["state_key"],
    )
    assert env.step(action)[2:4] == (False, True)


def test_winning_on_the_last_turn_is_not_a_truncation():
    env = Countdown(length=1, max_turns=1)
    env.reset(seed=0)
    assert env.step(env.oracle())[1:4] == (1.0, True, False)


def test_a_finished_episode_cannot_be_paid_again():
    env = Sums()
    env.reset(seed=0)
    env.step(env.oracle())
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(env.oracle())


def test_named_parts_sum_to_the_reward():
    class Costly(Sums):
        def act(self, action):
            return Outcome("", success=True, rewards={"cost": -0.25})

    env = Costly()
    env.reset(seed=0)
    _, reward, *_, info = env.step("")
    assert (reward, info["rewards"]) == (0.75, {"task": 1.0, "cost": -0.25})


def test_resets_without_a_seed_follow_the_last_seed():
    def three_tasks():
        env = Sums()
        return [env.reset(seed=5)[0], env.reset()[0], env.reset()[0]]

    assert three_tasks() == three_tasks()
    assert len(set(three_tasks())) == 3


class Listed(Sums):
    def __init__(self, count=50, **options):
        super().__init__(**options)
        self.use_tasks([(number, 1) for number in range(count)])


def test_a_finite_set_is_split_by_content_and_seeds_wrap():
    tasks = {}
    for split in ("train", "test", "all"):
        env = Listed(split=split)
        tasks[split] = {env.reset(seed=seed)[0] for seed in range(env.num_tasks)}
        assert env.reset(seed=env.num_tasks + 1) == env.reset(seed=1)
    assert tasks["train"] | tasks["test"] == tasks["all"]
    assert len(tasks["train"]) + len(tasks["test"]) == 50


def test_an_empty_split_names_all():
    with pytest.raises(InputError, match="split='all'"):
        Listed(count=1, split="train"), Listed(count=1, split="test")


def test_a_fork_by_replay_goes_on_like_its_original():
    env = Countdown(length=3)
    env.reset(seed=4)
    env.step(env.oracle())
    twin = env.fork()
    assert [twin.step(twin.oracle()) for _ in range(2)] == [env.step(env.oracle()) for _ in range(2)]
    assert twin.reset() == env.reset()


def test_a_replay_that_diverges_raises():
    class Unseeded(Countdown):
        def roll(self):
            return random.SystemRandom().getrandbits(64)

    env = Unseeded()
    env.reset(seed=0)
    env.step(env.oracle())
    with pytest.raises(ReplayError, match="after 1 replies"):
        env.fork()


def test_an_unknown_option_suggests_the_nearest_even_without_make():
    with pytest.raises(InputError, match="Did you mean 'length'"):
        Countdown(lenght=2)


def test_the_text_space_holds_any_text_and_nothing_else():
    assert "\ud800 \U0001f916" * 1000 in AnyText()
    assert b"bytes" not in AnyText()


class Parrot(Countdown):
    def act(self, action):
        return Outcome(action)


def test_an_async_vector_env_carries_each_steps_own_text():
    vector = gymnasium.vector.AsyncVectorEnv([Parrot, Parrot], context="fork")
    try:
        first, _ = vector.reset(seed=[1, 2])
        texts = ("caf\u00e9 \U0001f916", "x" * 5000)
        assert vector.step(texts)[0] == texts
        assert vector.step(("a", ""))[0] == ("a", "")
        assert first == tuple(gym_agents.make("Countdown-v0").reset(seed=seed)[0] for seed in (1, 2))
    finally:
        vector.close()
