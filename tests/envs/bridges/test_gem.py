import json
import random
import subprocess
import sys

import numpy as np
import pytest

import gym_agents
from gym_agents.benchmarks.checks.suite import CHECKS, make_subject, run_check

pytestmark = pytest.mark.usefixtures("needs_gem")

GUESS = "game:GuessTheNumber-v0-hard"
NATIVE = """
import gem, json, sys
env = gem.make("game:Game2048-v0-easy")
env.reset(seed=int(sys.argv[1]))
steps = [env.step(action) for action in sys.argv[2:]]
print(json.dumps([(step[4]["suffix"].strip(), step[1]) for step in steps]))
"""


def started(game, seed=0, **options):
    env = gym_agents.make("GEM-v0", game=game, **options)
    return env, env.reset(seed=seed)[0]


@pytest.mark.long
def test_a_game_of_chance_plays_as_in_gem_whatever_happens_around_it():
    (env, _), (other, _) = started("game:Game2048-v0-easy"), started("game:Game2048-v0-easy", seed=1)
    actions = [f"\\boxed{{{move}}}" for move in ["up", "left", "down", "right"] * 3]
    native = subprocess.run([sys.executable, "-c", NATIVE, str(env.task), *actions], capture_output=True)
    for action, (board, reward) in zip(actions, json.loads(native.stdout), strict=True):
        random.seed(1)
        np.random.seed(1)
        other.step(action)
        env.step("a malformed reply")
        step = env.step(action)
        assert step[0].endswith(board) and step[1] == reward
        assert (random.random(), np.random.rand()) == (
            random.Random(1).random(),
            np.random.RandomState(1).rand(),
        )


def test_bad_replies_cost_a_turn_and_bisection_still_wins():
    env, _ = started(GUESS, max_turns=10)
    for reply in ("I give no number", "\\boxed{999}"):
        _, reward, terminated, truncated, info = env.step(reply)
        assert (reward, terminated, truncated, info["valid"]) == (0, False, False, False)
    low, high = 1, 50
    while not (terminated or truncated):
        guess = (low + high) // 2
        observation, reward, terminated, truncated, info = env.step(f"\\boxed{{{guess}}}")
        low, high = (guess + 1, high) if "higher" in observation else (low, guess - 1)
    assert (reward, info["success"], truncated) == (1, True, False)


@pytest.mark.parametrize("reply", ["junk", "\\boxed{999}"])
def test_the_games_turn_limit_sets_one_flag(reply):
    env, _ = started(GUESS, game_options={"max_turns": 3})
    assert [env.step(reply)[2:4] for _ in range(3)] == [(False, False), (False, False), (False, True)]


def test_a_question_is_graded_and_terminates():
    env, question = started("rg:chain_sum")
    sum_text = question.rpartition(":")[2].replace("=", "").replace("- ", "-").replace("+ ", "")
    answer = sum(map(int, sum_text.split()))
    assert env.fork().step(f"\\boxed{{{answer}}}")[1:4] == (1, True, False)
    assert env.step(f"\\boxed{{{answer + 1}}}")[4]["success"] is False


def test_an_answer_without_a_box_only_costs_a_turn():
    env, _ = started("rg:chain_sum")
    observation, reward, terminated, truncated, info = env.step("42")
    assert "boxed" in observation and not (reward or terminated or truncated or info["valid"])
    assert env.step("\\boxed{42}")[2]


def test_questions_do_not_come_from_one_pool_unless_its_seed_is_given():
    for pool, count in (({"size": 1}, 5), ({"size": 1, "seed": 42}, 1)):
        env, _ = started("rg:chain_sum", game_options=pool)
        assert len({env.reset(seed=seed)[0] for seed in range(5)}) == count


def test_check_passes_what_is_promised_and_names_the_rest():
    subject = make_subject("GEM-v0", {"game": "game:Minesweeper-v0-hard", "max_turns": 5}, tasks=2)
    # The TextArena tests cover other hash seeds, at half the start-up time.
    results = [run_check(name, subject) for name in CHECKS if name != "hash_seed"]
    others = {each.name: each.status for each in results if each.status != "passed"}
    assert others == {"oracle": "not promised", "splits": "not promised"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "game:GuessTheNumber-v0-hrad"}, f"Did you mean '{GUESS}'"),
        ({"game": "math:GSM8K"}, "is a data set"),
        ({"game": GUESS, "game_options": {"max_numbr": 5}}, "Did you mean 'max_number'"),
        ({"game": GUESS, "game_options": "five"}, "game_options must map"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gym_agents.InputError, match=message):
        gym_agents.make("GEM-v0", **options)
