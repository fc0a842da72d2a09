"""The official MCP client against our tool worlds."""

import asyncio
import json
import signal
import sys

import pytest

import gym_agents
from gym_agents import Ending, InfrastructureError, InputError, parse_tool_call
from gym_agents.serve import ServerLimits, ToolServer
from tests.serve.probes import SECRET, Probe, eventually, fetch, served_by_command, solution
from tests.support.commands import ROOT

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")


def calls_of(env, seed, **options):
    return [(call.name, call.arguments) for call in map(parse_tool_call, solution(env, seed, **options))]


def play(server, calls, **settings):
    """Give each call's result, or the protocol's error."""

    async def main():
        results = []
        async with mcp.Client(server, **settings) as client:
            for name, arguments in calls:
                try:
                    results.append(await client.call_tool(name, arguments))
                except mcp.MCPError as error:
                    results.append(error)
        return results

    return asyncio.run(main())


def say(*texts):
    return [("say", {"text": text}) for text in texts]


@pytest.fixture
def worlds_server(worlds):
    with ToolServer("ToolWorld-v0", {"world": worlds}) as server:
        yield server


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_plays_to_success(worlds_server, worlds, mode):
    local = gym_agents.make("ToolWorld-v0", world=worlds)
    local.reset(seed=2)
    replies = solution("ToolWorld-v0", 2, world=worlds)
    with worlds_server.open(2) as task:
        results = play(task.url, calls_of("ToolWorld-v0", 2, world=worlds), mode=mode)
        assert task.wait(30)
    episode = task.grade()
    assert (episode.success, episode.reward, episode.ending) == (True, 1.0, Ending.TERMINATED)
    assert [turn.reply for turn in episode.turns] == replies
    assert [each.content[0].text for each in results] == [local.step(reply)[0] for reply in replies]


def test_an_agent_is_shown_the_task_and_the_worlds_tools_and_no_more(worlds_server, worlds):
    request, info = gym_agents.make("ToolWorld-v0", world=worlds).reset(seed=1)

    async def main(url):
        async with mcp.Client(url) as client:
            assert client.server_capabilities.resources is None
            assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["task"]
            prompt = (await client.get_prompt("task")).messages[0].content.text
            return client.instructions, prompt, (await client.list_tools()).tools

    with worlds_server.open(1) as task:
        instructions, prompt, tools = asyncio.run(main(task.url))
    assert (task.instructions, task.request) == (info["instructions"], request)
    assert instructions == prompt == f"{info['instructions']}\n\n{request}"
    shown = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in tools]
    assert shown == info["tools"]


def test_the_agent_cannot_tell_its_grade(worlds_server, worlds):
    with worlds_server.open(2) as right, worlds_server.open(2, attempt=1) as wrong:
        solved = play(right.url, calls_of("ToolWorld-v0", 2, world=worlds))[-1]
        failed, late = play(wrong.url, [("finish", {"answer": "no idea"})] * 2)
    assert solved.model_dump() == failed.model_dump()
    assert (right.grade().reward, wrong.grade().reward) == (1.0, 0.0)
    assert right.grade().group == wrong.grade().group and right.grade().id != wrong.grade().id
    assert late.is_error and len(wrong.grade().turns) == 1


def test_a_bad_call_costs_a_turn_and_the_last_turn_says_so(worlds):
    with ToolServer("ToolWorld-v0", {"world": worlds, "max_turns": 2}) as server, server.open(0) as task:
        first, last = play(task.url, [("oracle", {}), ("grade", {})])
    assert first.is_error and "Unknown tool 'oracle'" in first.content[0].text
    assert "last turn" in last.content[0].text
    assert task.grade().ending is Ending.TRUNCATED


def test_the_owner_can_finish_for_the_agent_or_grade_it_unfinished(worlds_server, worlds):
    *work, ending = calls_of("ToolWorld-v0", 2, world=worlds)
    with worlds_server.open(2) as finished, worlds_server.open(2) as left:
        play(finished.url, work)
        play(left.url, work)
        assert not left.wait(0)
        finished.call(*ending)
    assert finished.grade().success
    assert (left.grade().ending, left.grade().reward) == (Ending.TRUNCATED, 0.0)
    assert fetch(left.url, "POST", json={})[0] == 404


def test_calls_made_at_once_take_turns_on_one_thread():
    async def main(url):
        async with mcp.Client(url) as client:
            return await asyncio.gather(*(client.call_tool(*call) for call in say(*"abcde", "<think>é")))

    with ToolServer("ToolProbe-v0") as server, server.open(0) as task:
        results = asyncio.run(main(task.url))
    assert [each.content[0].text for each in results] == [*"abcde", "<think>é"]
    assert [turn.step for turn in task.grade().turns] == list(range(6))
    assert len(Probe.made[-1].threads) == 1 and Probe.made[-1].is_closed


@pytest.mark.parametrize(("action", "cause"), [("bug", SECRET), ("outage", SECRET), ("nan", "nan")])
def test_a_failure_is_a_protocol_error_and_is_not_scored(action, cause):
    with ToolServer("ToolProbe-v0") as server, server.open(0) as task:
        results = play(task.url, say(action, SECRET))
    assert all(isinstance(each, mcp.MCPError) and cause not in str(each) for each in results)
    assert not task.grade().scored and cause in task.grade().error
    assert Probe.made[-1].is_closed


def test_an_idle_episode_is_closed_and_not_scored():
    with ToolServer("ToolProbe-v0", limits=ServerLimits(idle_seconds=0.2)) as server, server.open(0) as task:
        assert not task.wait(0.4)
        task.call("say", {"text": "a"})
        assert task.wait(30)
    assert "No call came" in task.grade().error and Probe.made[-1].is_closed


def test_the_limits_on_episodes_and_messages_hold():
    with ToolServer("ToolProbe-v0", limits=ServerLimits(connections=1, message_bytes=2000)) as server:
        with server.open(0) as task:
            with pytest.raises(InfrastructureError, match="full"):
                server.open(1)
            assert fetch(task.url, "POST", json={"text": "x" * 2000})[0] == 413
            assert fetch(task.url, "POST", data="{", headers={"Content-Type": "application/json"})[0] == 400
        running = server.open(1)
    assert running.grade().error == "The server was stopped."
    eventually(lambda: all(env.is_closed for env in Probe.made))


def test_the_token_and_the_rule_on_web_pages_hold(token):
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {token}"}
    with ToolServer("ToolProbe-v0") as server, server.open(0) as task:
        assert fetch(task.url, "POST", json={})[0] == 401
        assert (
            fetch(task.url, "POST", json={}, headers=headers | {"Origin": "https://shop.example"})[0] == 403
        )
        http = httpx2.AsyncClient(headers=headers, trust_env=False)
        play(streamable_http_client(task.url, http_client=http), say(SECRET))
    assert task.grade().success


@pytest.mark.parametrize("env", ["Sums-v0", "ToolDialogue-v0", "ToolDialogue-Agent-v0"])
def test_what_tool_calls_alone_cannot_play_is_refused(env, tiny_world):
    with pytest.raises(InputError, match="serve it over OpenEnv"):
        ToolServer(env, {"world": tiny_world} if "Dialogue" in env else {})


def test_the_command_serves_one_task_and_reports_its_grade(tiny_world):
    with served_by_command("ToolWorld-v0", "-o", f"world={tiny_world}", "--mcp", "--seed", 3) as (
        process,
        url,
    ):
        assert url.endswith("/mcp")
        play(url, calls_of("ToolWorld-v0", 3, world=tiny_world))
        process.stderr.readline()
        assert ": solved, reward 1 (terminated)" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0


@pytest.mark.long
def test_the_command_says_why_an_episode_was_not_scored(tiny_world):
    flags = "-o", f"world={tiny_world}", "--mcp", "--idle-seconds", 1
    with served_by_command("ToolWorld-v0", *flags) as (process, url):
        play(url, calls_of("ToolWorld-v0", 0, world=tiny_world)[:1])
        process.stderr.readline()
        assert ": not scored. No call came for 1 s" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 1
        assert "Traceback" not in process.stderr.read()


def test_the_command_serves_on_stdio(tiny_world, tmp_path):
    arguments = ["-m", "gym_agents", "serve", "ToolWorld-v0", "-o", f"world={json.dumps(str(tiny_world))}"]
    program = mcp.StdioServerParameters(command=sys.executable, args=[*arguments, "--stdio"], cwd=ROOT)
    with (tmp_path / "log").open("w") as log:
        play(mcp.stdio_client(program, errlog=log), calls_of("ToolWorld-v0", 0, world=tiny_world))
    assert ": solved, reward 1 (terminated)" in (tmp_path / "log").read_text()
