import random

import gymnasium
import pytest

import gym_agents

GYMNASIUM_ACTIONS = {"left": 0, "down": 1, "right": 2, "up": 3}


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_episodes_match_gymnasiums_lake_and_the_oracle_recovers_from_detours(difficulty):
    env, rng, endings = gym_agents.make("FrozenLake-v0", difficulty=difficulty), random.Random(0), set()
    for seed in range(60):
        observation, _ = env.reset(seed=seed)
        rows = observation.translate(str.maketrans("@_O", "SFH", " ")).splitlines()
        reference = gymnasium.make("FrozenLake-v1", desc=rows, is_slippery=False)
        reference.reset(seed=0)
        terminated = False
        while not terminated:
            action = rng.choice(list(GYMNASIUM_ACTIONS)) if env.turn < 3 else env.oracle()
            observation, reward, terminated, _, _ = env.step(action)
            cells = "".join(observation.splitlines()[-len(rows) :]).replace(" ", "")
            assert (cells.index("@"), reward, terminated) == reference.step(GYMNASIUM_ACTIONS[action])[:3]
        assert reward == 1 or env.turn <= 3
        endings.add(reward)
    assert endings == {0, 1}
