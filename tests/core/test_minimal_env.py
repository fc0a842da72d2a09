"""The environment in the guide is as short as promised, and gets all that is promised."""

import json
import re
import subprocess
import sys

import pytest

import gym_agents
from tests.docs.pages import File, steps_of

SOURCE = next(step.text for step in steps_of("docs/guides/register.md") if isinstance(step, File))
SOURCE = SOURCE.removeprefix("# sums.py\n")


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    path = tmp_path_factory.mktemp("minimal") / "sums.py"
    path.write_text(SOURCE)
    return f"{path}:Sums"


def test_it_takes_16_lines_as_ruff_formats_it_by_default():
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "-"]
    assert subprocess.check_output(command, input=SOURCE, text=True) == SOURCE
    assert len(SOURCE.splitlines()) <= 16


def test_a_seed_fixes_its_task(sums):
    first, second = gym_agents.make(sums), gym_agents.make(sums)
    assert first.reset(seed=1) == second.reset(seed=1)
    assert first.reset(seed=1)[0] != first.reset(seed=2)[0]


def test_a_fork_keeps_the_turn_count_and_the_limit_truncates(sums):
    env = gym_agents.make(sums, max_turns=2)
    question, _ = env.reset(seed=1)
    assert env.step("no")[1:4] == (0, False, False)
    twin = env.fork()
    assert twin.step("no")[1:4] == (0, False, True)
    assert env.step(str(sum(map(int, re.findall("[0-9]+", question)))))[1:4] == (1, True, False)


def test_it_passes_every_check(sums):
    assert [each for each in gym_agents.check(sums, tasks=10).checks if each.status != "passed"] == []


def test_it_is_evaluated(sums, tmp_path):
    oracle, noop = (gym_agents.evaluate(sums, each, tmp_path / each, tasks=3) for each in ("oracle", "noop"))
    assert (oracle.success_rate, noop.success_rate, noop.mean_turns) == (1, 0, 20)


def test_it_is_trained_on(sums, tmp_path, tiny_model):
    stages = {
        "imitation": {"steps": 4, "tasks": 4, "learning_rate": 1e-2},
        "grpo": {"steps": 1, "tasks": 1, "group_size": 2, "learning_rate": 1e-4},
    }
    recipe = {"env": sums, "env_options": {"max_turns": 2}, "model": tiny_model, "max_tokens": 3}
    result = gym_agents.train(recipe | {"stages": stages}, tmp_path)
    steps = [json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert (result.steps, result.errors) == (5, 0) and steps[3]["loss"] < steps[0]["loss"]
