import json

import pytest

from gym_agents import Ending, InputError, Task, evaluate, make, read_episodes
from gym_agents.agents import ChatAgent
from gym_agents.models.openai import OpenAIModel
from gym_agents.rollout import Job, run_episodes
from tests.support.server import completion, native_call, serve


def play(url, env="Countdown-v0", **options):
    [episode] = run_episodes([Job(Task(env, options), "g")], ChatAgent(OpenAIModel("m", url, retries=2)))
    return episode


def reverse_the_code(body):
    return completion(body["messages"][-1]["content"].split()[-1][::-1])


def test_a_tool_world_is_solved_by_native_calls(tiny_world, tmp_path, monkeypatch):
    env = make("ToolWorld-v0", world=tiny_world, split="test")
    _, info = env.reset(seed=0)

    def script(body):
        call = json.loads(env.oracle())
        env.step(env.oracle())
        return completion(
            "Working.", [native_call(call["name"], call["arguments"], f"id{len(body['messages'])}")]
        )

    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with serve(script) as (url, seen):
        summary = evaluate(
            "ToolWorld-v0", "openai:m", tmp_path, options={"world": tiny_world}, tasks=1, base_url=url
        )
    assert summary.success_rate == 1
    assert (seen[0]["path"], seen[0]["key"]) == ("/v1/chat/completions", "Bearer sk-secret")
    assert [tool["function"] for tool in seen[0]["body"]["tools"]] == info["tools"]
    messages = seen[-1]["body"]["messages"]
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "tool", "assistant", "tool"]
    assert (messages[2]["tool_calls"][0]["id"], messages[3]["tool_call_id"]) == ("id2", "id2")
    assert next(read_episodes(tmp_path)).turns[0].extras["prompt_tokens"] == 11
    assert not any("sk-secret" in path.read_text() for path in tmp_path.iterdir())


def test_malformed_arguments_or_no_content_cost_the_agent_a_turn(tiny_world):
    replies = iter(
        [completion(None, [native_call("finish", '{"answer": ')]), completion(None), completion("bye")]
    )
    with serve(lambda body: next(replies)) as (url, seen):
        episode = play(url, "ToolWorld-v0", world=tiny_world, max_turns=3)
    assert (episode.ending, [turn.valid for turn in episode.turns]) == (Ending.TRUNCATED, [False] * 3)
    assert seen[1]["body"]["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_passing_faults_are_retried():
    faults = [(429, "slow down"), (200, {"choices": [{"message": {}, "finish_reason": "abort"}]})]
    with serve(lambda body: faults.pop() if faults else reverse_the_code(body)) as (url, _):
        assert [turn.valid for turn in play(url).turns] == [True] * 4


@pytest.mark.parametrize(
    ("reply", "requests"), [((503, "down"), 3), ((200, "<html>"), 1), ((400, "bad field"), 1)]
)
def test_a_lasting_fault_is_an_error_and_not_a_zero(reply, requests):
    with serve(lambda body: reply) as (url, seen):
        episode = play(url)
    assert (episode.ending, len(seen)) == (Ending.ERROR, requests)
    assert reply[1] in episode.error


def test_a_server_that_has_gone_is_an_error():
    with serve(reverse_the_code) as (url, _):
        pass
    assert "failed 3 times" in play(url).error


@pytest.mark.parametrize(
    "words", ["context_length_exceeded", "exceed_context_size_error", "prompt is too long"]
)
def test_a_full_context_ends_the_episode_as_an_overflow(words):
    full = 400, {"error": {"message": words}}
    with serve(lambda body: full if len(body["messages"]) > 2 else reverse_the_code(body)) as (url, _):
        assert play(url).ending is Ending.OVERFLOW


@pytest.mark.parametrize(("status", "message"), [(401, "refused the key"), (404, "has no model 'm'")])
def test_a_wrong_key_or_model_stops_the_run_without_showing_the_key(status, message, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with (
        serve(lambda body: (status, "no: sk-secret")) as (url, _),
        pytest.raises(InputError, match=message) as caught,
    ):
        play(url)
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize("url", [None, "localhost:8000", "http://user:key@127.0.0.1/v1"])
def test_there_is_no_default_host_and_no_key_in_the_address(url, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InputError, match=r"base.url|base URL"):
        OpenAIModel("m", url)


def test_a_run_is_not_resumed_with_another_models_object(tmp_path):
    with serve(reverse_the_code) as (url, _):
        evaluate("Countdown-v0", ChatAgent(OpenAIModel("good", url)), tmp_path, tasks=1)
        with pytest.raises(InputError, match='model was "good" and is now "bad"'):
            evaluate("Countdown-v0", ChatAgent(OpenAIModel("bad", url)), tmp_path, tasks=1)
