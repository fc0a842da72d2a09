import io
import json

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.cli import main
from tests.support.dialogue import NAME, save_shop
from tests.support.server import completion, native_call, serve


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return str(save_shop(tmp_path_factory.mktemp("shop")))


def evaluate(shop, agent, out, **settings):
    return gym_agents.evaluate("ToolDialogue-v0", agent, out, options={"world": shop}, **settings)


def test_the_agent_meets_the_scripted_customer_by_default(shop, tmp_path):
    with serve(lambda body: completion(tool_calls=[native_call("finish", {})])) as (url, seen):
        summary = evaluate(shop, "openai:m", tmp_path, base_url=url)
    [request] = seen
    assert request["body"]["messages"][-1]["content"].endswith("I need a top-up.")
    assert (summary.success_rate, summary.mean_turns) == (0, 1)
    assert "unconfirmed_write" in (tmp_path / "report.html").read_text().partition("Sample episodes")[0]


def test_the_result_is_the_agents_whatever_the_customer_earns(shop, tmp_path):
    summary = evaluate(shop, "oracle", tmp_path, seats={"customer": "noop"})
    assert (summary.success_rate, summary.mean_reward, summary.invalid_rate) == (1, 1, 0)
    assert summary.by_seat["customer_0"]["success_rate"] == 0
    with pytest.raises(InputError, match="seats was"):
        evaluate(shop, "oracle", tmp_path)


def test_a_served_model_takes_the_customers_seat(shop, tmp_path, capsys):
    def customer(body):
        shown = body["messages"][-1]["content"]
        if "[Call accept or decline.]" not in shown:
            return completion("In my own words.")
        return completion(
            tool_calls=[native_call("decline" if "changed your mind" in shown else "accept", {})]
        )

    with serve(customer) as (url, seen), pytest.raises(SystemExit):
        line = f"eval ToolDialogue-v0 -o world={shop} -o persona=indecisive --agent oracle --out {tmp_path}"
        main([*line.split(), "--seat", "customer=openai:m", "--base-url", url, "--json"])
    summary = json.loads(capsys.readouterr().out)
    assert [seat["success_rate"] for seat in summary["by_seat"].values()] == [1, 1]
    messages = seen[-1]["body"]["messages"]
    assert NAME in messages[1]["content"] and "unsure of yourself" in messages[1]["content"]
    assert any("changed your mind" in (message["content"] or "") for message in messages)


def test_a_customer_that_fills_its_context_is_an_error_and_not_the_agents_failure(shop, tmp_path):
    def customer(body):
        return completion("Hello.") if len(body["messages"]) == 2 else (400, "context length exceeded")

    with serve(customer) as (url, _):
        summary = evaluate(shop, "oracle", tmp_path, seats={"customer": "openai:m"}, seat_base_url=url)
    assert (summary.episodes, summary.errors) == (0, 1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"seats": {"costumer": "noop"}}, "Did you mean 'customer_0'"),
        ({"seats": {"agent": "noop"}}, "No seat of ToolDialogue-v0 is left"),
        ({"seats": {"customer": "noop"}, "base_url": "http://127.0.0.1:9"}, "is for openai: agents"),
        ({"seat_base_url": "http://127.0.0.1:9"}, "needs a seat"),
    ],
)
def test_a_wrong_seating_is_refused(shop, tmp_path, settings, words):
    with pytest.raises(InputError, match=words):
        evaluate(shop, "oracle", tmp_path, **settings)


def test_play_leaves_the_customer_to_its_script(shop, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("/oracle\n" * 20))
    with pytest.raises(SystemExit):
        main(["play", "ToolDialogue-v0", "-o", f"world={shop}"])
    out = capsys.readouterr().out
    assert "agent_0: solved" in out and "customer_0" not in out


def test_training_takes_no_tokens_from_the_scripted_seat(shop, tiny_model, tmp_path):
    stages = {"imitation": {"steps": 1, "tasks": 1, "learning_rate": 1e-3}}
    options = {"world": shop, "max_turns": 2}
    gym_agents.train(
        {"env": "ToolDialogue-v0", "env_options": options, "model": tiny_model, "stages": stages}, tmp_path
    )
    [episode] = gym_agents.read_episodes(tmp_path)
    assert {(turn.seat, turn.tokens is not None) for turn in episode.turns} == {
        ("agent_0", True),
        ("customer_0", False),
    }
    trained = json.loads((tmp_path / "metrics.jsonl").read_text())["trained_tokens"]
    assert trained == sum(len(turn.tokens.sampled) for turn in episode.turns if turn.seat == "agent_0")
