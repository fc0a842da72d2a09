import re
import subprocess
import sys
from collections import defaultdict

import pytest

import gym_agents
from gym_agents import InputError
from tests.support.commands import ROOT, run
from tests.support.household import demonstrate, unseen_names

DIFFICULTIES = ("easy", "medium", "hard")


@pytest.mark.long
@pytest.mark.parametrize("options", [{"difficulty": "easy", "progress": 1}, {"difficulty": "hard"}])
def test_it_passes_check(options):
    report = gym_agents.check("Household-v0", options=options, tasks=5)
    assert {each.status for each in report.checks} == {"passed"}, report


@pytest.fixture(scope="module")
def solved():
    """By split and difficulty, 1,000 tasks that the oracle has won, each with its number of turns."""
    tasks = defaultdict(list)
    for split in ("train", "test"):
        for difficulty in DIFFICULTIES:
            env = gym_agents.make("Household-v0", split=split, difficulty=difficulty)
            for seed in range(1000):
                opening, _ = env.reset(seed=seed)
                turns = demonstrate(env)
                assert not unseen_names(opening, turns)
                tasks[split, difficulty].append((env.task, len(turns)))
    return tasks


@pytest.mark.long
def test_the_oracle_wins_every_task_type_in_every_split_and_room(solved):
    for tasks in solved.values():
        assert len({task.goal.task_type for task, _ in tasks}) == 6
        assert {task.room for task, _ in tasks} == {"kitchen", "bedroom", "bathroom", "living room"}
        assert len({task for task, _ in tasks}) == 1000


@pytest.mark.long
@pytest.mark.parametrize("part", ["layout", "goal"])
def test_no_test_layout_or_goal_is_in_train_at_any_difficulty(solved, part):
    train, test = (
        {getattr(task, part) for difficulty in DIFFICULTIES for task, _ in solved[split, difficulty]}
        for split in ("train", "test")
    )
    assert len(test) > 200 and not train & test


@pytest.mark.long
def test_harder_tasks_take_longer_in_larger_rooms(solved):
    easy, medium, hard = (sum(turns for _, turns in solved["train", each]) for each in DIFFICULTIES)
    assert easy * 1.2 < medium < hard / 1.2
    for task, _ in solved["train", "hard"]:
        if task.room == "kitchen":
            assert sum(count for _, count in task.layout) > 30 and len(task.placements) > 45


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"difficulty": "harsh"}, "hard"),
        ({"progress": 2}, "from 0 to 1"),
        ({"progress": float("nan")}, "nan"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make("Household-v0", **options)


@pytest.mark.parametrize("method", ["fork", "oracle"])
def test_a_call_before_reset_is_explained(method):
    with pytest.raises(InputError, match="Call reset"):
        getattr(gym_agents.make("Household-v0"), method)()


def test_the_transcript_in_the_docs_is_what_play_prints():
    page = (ROOT / "docs/household.md").read_text(encoding="utf-8")
    arguments, transcript = re.search(
        r"```console\n\$ gym-agents (.*?)\n\.\.\.\n(.*?)```", page, re.DOTALL
    ).groups()
    typed = "".join(re.findall(r"agent_0> (.*\n)", transcript))
    output = run(*arguments.split(), input=typed).stdout
    assert ": solved, reward 1" in transcript
    assert (
        re.sub(r"agent_0> .*\n", "agent_0> ", transcript).split() == output.partition("help\n\n")[2].split()
    )


def test_the_benchmark_prints_the_tail_of_each_kind_of_reset():
    command = [sys.executable, ROOT / "benchmarks/household_speed.py", "--quick"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert len(re.findall(r"^Household-v0 reset.* p50 .* p99 .* max ", output, re.MULTILINE)) == 6
    assert 0 < float(re.search(r"memory +([0-9.]+) MB", output)[1]) < 1
