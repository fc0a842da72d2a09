"""What one command writes, the others read: plain environments, question files, games and trials."""

import csv
import inspect
import json
import random
import shutil
from pathlib import Path

import pytest

import gym_agents
from gym_agents import InputError, compare, evaluate, evaluate_suite, export, freeze_suite, rescore, view
from gym_agents.cli import main
from tests.support.plain_envs import Ladder
from tests.support.runs import episodes_in_page
from tests.support.server import completion, serve

LADDER = "tests.support.plain_envs:Ladder"


class Unseeded(Ladder):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=random.SystemRandom().randrange(2**32))


def count_on(observation):
    return int(observation.split()[-1].rstrip("?")) + 1


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cli(capsys, line):
    with pytest.raises(SystemExit) as stopped:
        main(line.split())
    return stopped.value.code, *capsys.readouterr()


def test_success_that_was_never_reported_is_nowhere_shown_as_failure(capsys):
    settings = {"tasks": 20, "options": {"max_turns": 2}}
    summary = evaluate(LADDER, count_on, "good", **settings)
    seat = summary.by_seat["agent_0"]
    for row in (
        seat,
        *seat["by_task_type"].values(),
        *summary.by_task_type.values(),
        summary.by_difficulty["1"],
    ):
        assert (row["success_rate"], row["interval"], row["mean_reward"]) == (None, None, 4)
    assert [view("good", outcome=each).matched for each in ("failed", "unjudged")] == [0, 20]
    with Path(export("good", format="csv").out).open(encoding="utf-8-sig") as file:
        assert {row["outcome"] for row in csv.DictReader(file)} == {"unjudged"}
    evaluate(LADDER, "noop", "bad", **settings)
    out = cli(capsys, "compare bad good")[1]
    assert "good earns more, beyond noise" in out and "0.0%" not in out
    assert rescore("good", trust=True).ok


def test_a_threshold_of_success_is_no_gain():
    evaluate(LADDER, count_on, "a", tasks=20)
    evaluate(LADDER, count_on, "b", tasks=20, options={"success_at": 4})
    [found] = compare("a", "b")
    assert (found.success, found.gained, found.reward.difference) == (None, [], 0)


def test_a_suite_with_an_entry_that_reports_no_success_is_compared_by_entry(capsys):
    entries = {"sums": {"env": "Sums-v0"}, "ladder": {"env": LADDER}}
    Path("s.yaml").write_text(json.dumps({"entries": entries}))
    for agent in ("noop", "random"):
        evaluate_suite("s.yaml", agent, agent, tasks=2, options={"max_turns": 1})
    out = cli(capsys, "compare noop random")[1]
    assert "ladder (reward)" in out and "no overall figure" in out and "Overall" not in out


def test_an_environment_that_ignores_its_seed_resumes_and_is_not_frozen():
    env = f"{__name__}:Unseeded"
    evaluate(env, count_on, "run", tasks=3)
    Path("run/episodes.jsonl").write_text("")
    assert evaluate(env, count_on, "run", tasks=3).episodes == 3
    Path("s.yaml").write_text(json.dumps({"entries": {"a": {"env": env, "tasks": 3}}}))
    assert evaluate_suite("s.yaml", count_on, "suite").task_hash is None
    with pytest.raises(InputError, match="cannot be frozen"):
        freeze_suite("s.yaml")


def test_a_file_of_questions_lies_beside_its_suite_and_may_move():
    Path("theirs").mkdir()
    Path("theirs/q.csv").write_text("question,answer\nHalf of 4?,2\nHalf of 6?,3\n")
    Path("theirs/s.yaml").write_text("entries: {q: {env: q.csv, split: all}}")
    freeze_suite("theirs/s.yaml")
    evaluate_suite("theirs/s.yaml", "oracle", "a")
    shutil.move("theirs", "mine")
    assert evaluate_suite("mine/s.yaml", "noop", "b").unfrozen == []
    evaluate("mine/q.csv", "noop", "c", options={"split": "all"})
    assert compare("a", "b")[0].warnings == compare("a/runs/q", "c")[0].warnings == []
    assert rescore("a", env="mine/q.csv").ok


def test_a_frozen_suite_is_played_on_another_split_with_a_note():
    Path("s.yaml").write_text("entries: {sums: {env: Sums-v0, tasks: 2}}")
    freeze_suite("s.yaml")
    assert evaluate_suite("s.yaml", "oracle", "a", options={"split": "train"}).unfrozen == ["sums"]
    Path("s.yaml").write_text(Path("s.yaml").read_text().replace("tasks: 2", "tasks: 3"))
    with pytest.raises(InputError, match="Its tasks have changed"):
        evaluate_suite("s.yaml", "oracle", "b", options={"split": "train"})


def test_a_shared_opponents_loss_does_not_cancel_a_gain():
    runs = {
        agent: evaluate("Nim-v0", {"*": "random", "player_0": agent}, agent, tasks=30)
        for agent in ("random", "oracle")
    }
    [found] = compare(*runs)
    assert runs["random"].mean_reward == runs["oracle"].mean_reward
    assert found.success.run == runs["oracle"].by_seat["player_0"]["success_rate"]
    assert (found.reward.verdict, found.warnings) == (
        "better",
        ["The figures are those of player_0, and not of every seat."],
    )


def test_another_customer_is_told_of_and_its_crash_is_not_the_agents_failure():
    def played(name, customer):
        return evaluate("ToolDialogue-v0", {"*": "oracle", "customer": customer}, name, tasks=1)

    lost = played("a", lambda observation: 1 / 0)
    assert (lost.episodes, lost.errors) == (0, 1) and "ZeroDivisionError" in lost.first_error
    played("b", "script"), played("c", "noop")
    assert "different players in a supporting seat" in compare("b", "c")[0].warnings[0]


def test_trials_are_paid_for_and_are_not_compared_silently_with_one_try():
    status, reply = completion("no")
    reply["usage"] = {"prompt_tokens": 10, "completion_tokens": 0}
    with serve(lambda body: (status, reply)) as (url, seen):
        settings = {"tasks": 2, "options": {"max_turns": 1}, "base_url": url}
        settings["agent_options"] = {"price": {"input": 10**5, "output": 0}}
        summary = evaluate("Sums-v0", "openai:m", "trials", experience={"trials": 3}, **settings)
        assert summary.cost == len(seen) == 2 * 5 and summary.mean_prompt_tokens == 50
        evaluate("Sums-v0", "openai:m", "once", **settings)
    assert compare("once", "trials")[0].warnings == [
        "The settings differ: experience.trials was null and is now 3."
    ]
    assert rescore("trials").ok
    assert len(episodes_in_page(Path(view("trials/practice").out))) == 10


def test_an_error_cannot_drive_the_terminal(capsys):
    with serve(lambda body: (404, {"error": "gone"})) as (url, _):
        err = cli(capsys, f"eval Sums-v0 --agent openai:m --base-url {url}/\x1b[2J --out run")[2]
    assert "\x1b" not in err and r"\x1b[2J" in err


def test_a_tilde_is_the_home_folder_for_writers_as_for_readers(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    Path("suite.yaml").write_text("entries: {sums: {env: Sums-v0, tasks: 2}}")
    gym_agents.evaluate("Sums-v0", "oracle", "~/run", tasks=2)
    gym_agents.evaluate_suite("suite.yaml", "oracle", "~/suite")
    gym_agents.tournament("Handshake-v0", ["oracle", "noop"], "~/games", tasks=1)
    assert not Path("~").exists()
    assert [gym_agents.view(f"~/{name}").episodes for name in ("run", "suite", "games")] == [2, 2, 2]
    assert gym_agents.compare("~/run", "~/suite/runs/sums")[0].tasks == 2
    assert len(gym_agents.estimate_advantages("~/run")) == 2


@pytest.mark.parametrize(
    ("other", "lacking"), [("evaluate_suite", set()), ("tournament", {"experience", "executor"})]
)
def test_the_ways_to_benchmark_take_the_same_keywords(other, lacking):
    def keywords(function):
        parameters = inspect.signature(function).parameters.values()
        return {each.name: each for each in parameters if each.kind is each.KEYWORD_ONLY}

    expected = {name: each for name, each in keywords(gym_agents.evaluate).items() if name not in lacking}
    assert keywords(getattr(gym_agents, other)) == expected
