"""An agent that owns its loop, with direct calls and over MCP."""

import asyncio
import json
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import gym_agents
from gym_agents import InputError, evaluate, parse_tool_call, read_episodes, tournament
from gym_agents.agents import EpisodeOver
from gym_agents.agents.own import sitting
from gym_agents.cli import main
from tests.support.commands import ROOT, whole_lines

TASKS = 4


@pytest.fixture(scope="module")
def solutions(worlds):
    """The oracle's calls for each task. Two tasks may share a request."""
    env, found = gym_agents.make("ToolWorld-v0", world=worlds, split="test"), {}
    for seed in range(env.num_tasks):
        task_id = env.reset(seed=seed)[1]["task_id"]
        found[task_id], done = [], False
        while not done:
            found[task_id].append(parse_tool_call(env.oracle()))
            done = env.step(env.oracle())[2]
    return found


@pytest.fixture
def play(worlds, tmp_path):
    def play(agent, out="run", tasks=TASKS, **settings):
        return evaluate(
            "ToolWorld-v0", agent, tmp_path / out, options={"world": worlds}, tasks=tasks, **settings
        )

    return play


def transcripts(folder):
    return {
        each.id: (
            [(turn.observation, json.loads(turn.action)) for turn in each.turns],
            each.ending,
            each.reward,
        )
        for each in read_episodes(folder)
    }


def status_of(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


def test_its_run_is_the_one_that_the_same_moves_give_and_resumes_and_replays(play, solutions, tmp_path):
    heard = []

    def solve(task, info):
        assert "finish" in [tool["name"] for tool in task.tools] and task.instructions in str(task)
        heard.append(
            [task.call(call.name, json.dumps(call.arguments)) for call in solutions[info["task_id"]]]
        )
        assert task.done

    async def solve_async(task, info):
        for call in solutions[info["task_id"]]:
            await task.call(call.name, **call.arguments)

    play("oracle", "oracle")
    assert play(solve).success_rate == play(solve_async, "async").success_rate == 1
    shown = [
        [*(turn.observation for turn in each.turns[1:]), each.seats["agent_0"].final_observation]
        for each in read_episodes(tmp_path / "oracle")
    ]
    assert sorted(heard) == sorted(shown)
    log = tmp_path / "run" / "episodes.jsonl"
    log.write_bytes(b"".join(whole_lines(log)[1:]))
    assert (play(solve).episodes, len(heard)) == (TASKS, TASKS + 1)
    assert transcripts(tmp_path / "async") == transcripts(tmp_path / "oracle")
    assert status_of("rescore", tmp_path / "run") == 0


def test_what_it_returns_is_the_final_answer(play, solutions):
    def answering(wrongly):
        def solve(task, info):
            *work, last = solutions[info["task_id"]]
            for call in work:
                task.call(call.name, call.arguments)
            if "answer" in last.arguments:
                return "no idea" if wrongly else last.arguments["answer"]
            return last if last.name == "refuse" else None

        return solve

    questions = sum("answer" in calls[-1].arguments for calls in solutions.values())
    assert questions > 0
    assert play(answering(False), tasks=None).success_rate == 1
    assert play(answering(True), "wrong", tasks=None).success_rate == pytest.approx(
        1 - questions / len(solutions)
    )


def test_without_tools_the_answer_is_the_reply_and_returning_early_is_no_crash(tmp_path):
    def add(task):
        return sum(map(int, task.request.rstrip("?").split("+")))

    assert evaluate("Sums-v0", add, tmp_path / "sum", tasks=2).success_rate == 1
    summary = evaluate("Countdown-v0", lambda task: None, tmp_path / "early", tasks=2)
    assert (summary.success_rate, summary.crashes, summary.endings) == (0, 0, {"truncated": 2})


def test_a_move_after_the_end_raises_and_changes_nothing(tmp_path, caplog):
    refused = []

    def tireless(task):
        seen = task.request
        try:
            while True:
                seen = task.step(seen.split()[-1][::-1])
        except EpisodeOver:
            refused.append(task.done)
            raise

    summary = evaluate("Countdown-v0", tireless, tmp_path, tasks=2)
    assert (summary.success_rate, summary.mean_turns, summary.crashes) == (1, 4, 0)
    assert (refused, caplog.text) == ([True, True], "")


def test_moves_from_many_threads_each_get_their_own_answer(play):
    answers = {}

    def scatter(task):
        with ThreadPoolExecutor(30) as threads:
            answers.update({number: threads.submit(task.call, f"tool_{number}") for number in range(30)})

    assert play(scatter, tasks=1).mean_turns == 20
    played = {number: each.result() for number, each in answers.items() if not each.exception()}
    assert len(played) == 20 and all(f"'tool_{number}'" in text for number, text in played.items())


def test_never_returning_is_a_crash_before_the_end_and_harmless_after_it(play, solutions, monkeypatch):
    never, cancelled = threading.Event(), []
    stuck = play(lambda task: never.wait(), "stuck", agent_options={"timeout": 0.05})
    never.set()
    assert (stuck.episodes, stuck.crashes, stuck.success_rate) == (TASKS, TASKS, 0)

    async def linger(task, info):
        for call in solutions[info["task_id"]]:
            await task.call(call.name, call.arguments)
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(True)

    monkeypatch.setattr(sitting, "GRACE_SECONDS", 0.01)
    summary = play(linger)
    assert (summary.success_rate, summary.crashes, len(cancelled)) == (1, 0, TASKS)


def test_it_takes_a_seat_in_a_tournament(tmp_path):
    class Partner:
        def act(self, task):
            task.step(task.step(task.request.split()[1].rstrip(".")).split()[-1][::-1])

    standings = tournament("Handshake-v0", [Partner, "oracle"], tmp_path, tasks=2)
    assert [each.mean_reward for each in standings.table] == [1, 1]


def test_the_official_mcp_client_plays_into_an_ordinary_run(play, solutions, tmp_path):
    mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")
    from gym_agents.serve import over_mcp

    flags = []

    async def client(url, task, info):
        async with mcp.Client(url) as session:
            names = [tool.name for tool in (await session.list_tools()).tools]
            calls = [*solutions[info["task_id"]], solutions[info["task_id"]][-1]]
            results = [await session.call_tool(call.name, call.arguments) for call in calls]
        flags.append(
            (names == [tool["name"] for tool in task.tools], [each.is_error for each in results[-2:]])
        )

    async def on_the_loop(task, info):
        with over_mcp(task) as url:
            await client(url, task, info)

    def in_a_thread(task, info):
        with over_mcp(task) as url:
            asyncio.run(client(url, task, info))

    play("oracle", "oracle", tasks=2)
    for agent in (on_the_loop, in_a_thread):
        play(agent, agent.__name__, tasks=2)
        assert transcripts(tmp_path / agent.__name__) == transcripts(tmp_path / "oracle")
    assert flags == [(True, [False, True])] * 4
    assert status_of("rescore", tmp_path / "on_the_loop") == 0
    with pytest.raises(InputError, match="no tools"):
        evaluate("Sums-v0", in_a_thread, tmp_path / "sums", tasks=1)


@pytest.mark.parametrize("file", ["mine.py", "looper.py", "client.py"])
def test_the_examples_in_the_docs_run(file, tmp_path, monkeypatch):
    if file == "client.py":
        pytest.importorskip("mcp", reason="the mcp extra is not installed")
    page = (ROOT / "docs" / "agents.md").read_text()
    code, commands = re.search(rf"```python\n# {file}\n(.*?)```\n\n```sh\n(.*?)```", page, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    (tmp_path / file).write_text(code)
    assert {status_of(*shlex.split(line)[1:]) for line in commands.splitlines()} == {0}
