"""What all three puzzles promise."""

import random
import subprocess
import sys

import pytest

import gym_agents
from tests.support.commands import ROOT, run

PUZZLES = ["Sokoban-v0", "Minesweeper-v0", "FrozenLake-v0"]
each_puzzle = pytest.mark.parametrize("env_id", PUZZLES)
each_difficulty = pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])


def oracle_return(env):
    while True:
        _, reward, terminated, truncated, info = env.step(env.oracle())
        assert info["valid"]
        if terminated or truncated:
            return reward


@pytest.mark.long
@each_puzzle
@each_difficulty
def test_every_check_passes(env_id, difficulty):
    report = gym_agents.check(env_id, options={"difficulty": difficulty}, tasks=2)
    assert [each for each in report.checks if each.status != "passed"] == []


@pytest.mark.long
@each_puzzle
@each_difficulty
def test_the_oracle_solves_many_tasks_and_the_splits_share_none(env_id, difficulty):
    count = 40 if difficulty == "hard" else 150
    tasks = {"train": set(), "test": set()}
    for split, seen in tasks.items():
        env = gym_agents.make(env_id, difficulty=difficulty, split=split)
        for seed in range(count):
            env.reset(seed=seed)
            seen.add(env.task)
            assert oracle_return(env) == 1, (split, seed)
        assert len(seen) > 0.8 * count
    assert not tasks["train"] & tasks["test"]


@each_puzzle
def test_choices_are_valid_and_a_fork_draws_no_task(env_id, monkeypatch):
    env = gym_agents.make(env_id)
    _, info = env.reset(seed=3)
    monkeypatch.delattr(type(env), "generate_within")
    assert all(env.fork().step(choice)[4]["valid"] for choice in info["choices"])
    assert env.step("dance")[4]["state_key"] == info["state_key"]


@each_puzzle
def test_random_play_stays_under_the_ceiling_on_easy(env_id):
    env, rng, wins = gym_agents.make(env_id, difficulty="easy"), random.Random(0), 0
    for seed in range(300):
        _, info = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            _, reward, terminated, truncated, info = env.step(rng.choice(info["choices"]))
        wins += reward
    assert wins / 300 < 0.15


@each_puzzle
def test_an_unknown_difficulty_is_refused(env_id):
    with pytest.raises(gym_agents.InputError, match="medium"):
        gym_agents.make(env_id, difficulty="expert")


@each_puzzle
def test_play_takes_a_bad_move_and_then_wins(env_id):
    played = run("play", env_id, "-o", "difficulty=easy", input="dance\n" + "/oracle\n" * 30)
    assert "solved, reward 1" in played.stdout


def test_the_speed_benchmark_runs_without_its_peer():
    script = [sys.executable, ROOT / "benchmarks" / "puzzle_speed.py", "--quick"]
    output = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    assert all(f"{env_id} hard" in output for env_id in PUZZLES)
    assert "3/3" in output
