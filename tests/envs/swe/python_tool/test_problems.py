import csv
import io
import itertools
import random
import re
from contextlib import closing

import pytest

import gym_agents
from gym_agents.envs.swe.python_tool.problem import LEVELS, Problem
from gym_agents.envs.swe.python_tool.problems import GENERATORS


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_oracles_program_prints_the_answer_and_does_not_hold_it(bubblewrap, kind):
    for difficulty in LEVELS:
        options = {"task": kind, "difficulty": difficulty, "max_turns": 2, "timeout": 120}
        with closing(gym_agents.make("PythonTool-v0", **options)) as env:
            observation, info = env.reset(seed=0)
            problem, program = env.task.problem, env.oracle()
            assert (info["task_type"], info["difficulty"]) == (kind, difficulty)
            assert not re.search(rf"\b{re.escape(str(problem.answer))}\b", f"{observation} {program} {info}")
            printed = env.step(program)[0].removeprefix("<output>").removesuffix("</output>").strip()
            assert env.oracle() == f"<answer>{printed}</answer>"
            assert env.step(env.oracle())[1] == 1


def test_no_one_answer_is_a_good_guess():
    for kind, generate in GENERATORS.items():
        assert len({generate(random.Random(seed), 0).answer for seed in range(20)}) >= 17, kind


def test_knapsacks_agree_with_trying_every_choice():
    problem = GENERATORS["knapsack"](random.Random(1), 0)
    capacity = int(re.search(r"at most (\d+)", problem.question)[1])
    rows = csv.DictReader(io.StringIO(problem.files["items.csv"].decode()))
    choices = itertools.product(*([(0, 0), (int(row["weight"]), int(row["value"]))] for row in rows))
    totals = (tuple(map(sum, zip(*choice, strict=True))) for choice in choices)
    assert problem.answer == max(value for weight, value in totals if weight <= capacity)


def test_coin_counts_agree_with_trying_every_handful():
    problem = GENERATORS["coins"](random.Random(1), 0)
    _, *coins, amount = map(int, re.findall(r"\d+", problem.question))
    # The rest is paid in ones.
    handfuls = itertools.product(*(range(0, amount + 1, coin) for coin in coins))
    assert problem.answer == sum(sum(handful) <= amount for handful in handfuls)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            1234567,
            ["1234567", " 1,234,567 ", "1234567.0", r"\boxed{1234567}"],
            ["1234568", "12,34567", "1e7"],
        ),
        (10**40 + 1, [str(10**40 + 1)], [str(10**40), "9" * 5000]),
        (-7, ["-7"], ["7", "-7 or 8", "NaN", "-\u0667"]),
        (12.344, ["12.34", "12.3440"], ["12.35", "12.3", "12"]),
        (12.345, ["12.34", "12.35"], ["12.36"]),
        (
            "amber otter",
            ["Amber  Otter", '"amber otter"', "amber otter.", r"\boxed{\text{amber otter}}"],
            ["amber", "otter amber", "amber otter. river", r"\boxed{}"],
        ),
    ],
)
def test_an_answer_may_vary_in_form_but_not_in_value(answer, right, wrong):
    problem = Problem("", answer, "")
    assert [reply for reply in right + wrong if problem.accepts(reply)] == right
