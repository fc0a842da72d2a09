import re
import sqlite3
from contextlib import closing

import pytest

import gym_agents
from gym_agents.core.errors import InputError
from gym_agents.envs.search.invented import _words
from tests.support.commands import ROOT, run


def made(**options):
    return gym_agents.make("SearchQA-v0", **options).unwrapped


@pytest.mark.long
def test_it_passes_check():
    report = gym_agents.check("SearchQA-v0", tasks=6)
    assert {each.status for each in report.checks} == {"passed"}, report.checks


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("hops", [1, 2, 3, 4])
def test_the_oracle_wins_and_reads_each_name_before_it_types_it(split, hops):
    env = made(split=split, difficulty=hops, top_k=1)
    for seed in range(30):
        observation, info = env.reset(seed=seed)
        earlier = ""
        while "measures" not in info:
            action = env.oracle()
            name = re.sub("<.*?>", "", action)
            assert name in observation
            assert name not in earlier
            earlier += observation
            observation, reward, _, _, info = env.step(action)
        assert (reward, info["measures"]["searches"], info["difficulty"]) == (1, hops, hops)


def test_searching_for_the_question_does_not_skip_a_hop():
    env = made(difficulty=2, top_k=5)
    for seed in range(40):
        question, _ = env.reset(seed=seed)
        found = env.step(f"<search>{question.removeprefix('Question: ')}</search>")[0]
        assert env.task.answers[0] not in found


def test_the_splits_share_no_name_and_no_two_names_share_a_stem():
    assert not set(_words("train")) & set(_words("test"))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE VIRTUAL TABLE t USING fts5(word, tokenize=porter)")
        connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(t, row)")
        connection.execute("INSERT INTO t VALUES (?)", [" ".join(_words("all"))])
        assert connection.execute("SELECT count(*) FROM stems").fetchone() == (len(_words("all")),)


def test_an_unanswered_episode_earns_nothing_whatever_the_prompt_shows():
    env = made(max_turns=2)
    env.reset(seed=1)
    answer = env.task.answers[0]
    assert not env.step(f"<think><answer>{answer}</answer></think> {answer}")[4]["valid"]
    _, reward, terminated, truncated, info = env.step(f"<search>a</search><answer>{answer}</answer>")
    assert (reward, terminated, truncated, info["measures"]["em"]) == (0, False, True, 0)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ('<search>?! "*" (-)</search>', "at least one word"),
        (f"<search>{'a ' * 600}</search>", "1,000 characters"),
        ("<answer> </answer>", "empty"),
        ("<search>never closed", "search tag"),
    ],
)
def test_a_bad_action_costs_a_turn_and_nothing_else(action, message):
    env = made(search_cost=0.1)
    env.reset(seed=0)
    observation, reward, terminated, _, info = env.step(action)
    assert message in observation
    assert (reward, terminated, info["valid"]) == (0, False, False)


def test_a_search_costs_its_own_reward_part():
    env = made(search_cost=0.05)
    env.reset(seed=0)
    assert env.step("<search>town</search>")[4]["rewards"] == {"task": 0, "search": -0.05}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"difficulty": 5}, "from 1 to 4"),
        ({"top_k": 0}, "top_k"),
        ({"search_cost": -1}, "at least 0"),
        ({"corpus": "a.jsonl"}, "Give questions="),
        ({"questions": "a.jsonl", "corpus": "b.jsonl"}, "There is no file a.jsonl"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        made(**options)


def test_it_can_be_played_by_hand():
    played = run("play", "SearchQA-v0", "-o", "difficulty=2", input="/oracle\n" * 3)
    assert "agent_0: solved, reward 1" in played.stdout


def test_the_transcript_in_the_docs_is_real():
    shown = (ROOT / "docs" / "search.md").read_text(encoding="utf-8").split("```")[1].split("\n", 2)[2]
    env, seed = made(difficulty=2, top_k=1), 3
    parts = [env.reset(seed=seed)[0]]
    for line in shown.splitlines():
        if line.startswith("agent_0> "):
            parts.append(f"{line}\n{env.step(line.removeprefix('agent_0> '))[0]}")
    assert "\n\n".join(parts) == shown.strip()
