import asyncio
import json
import shutil
from typing import ClassVar

import pytest

import gym_agents
from gym_agents import InfrastructureError, InputError, evaluate, read_episodes
from gym_agents.agents import OracleAgent, Reply
from gym_agents.rollout.run_folder import open_run
from tests.support.commands import kill_when, run, whole_lines
from tests.support.envs import Sums


class Counting(OracleAgent):
    calls = 0

    async def act(self, view):
        self.calls += 1
        return await super().act(view)


@pytest.mark.parametrize(("agent", "rate"), [("oracle", 1.0), ("noop", 0.0)])
def test_a_run_covers_the_test_split_and_stops_at_its_end(worlds, tmp_path, agent, rate):
    summary = evaluate("ToolWorld-v0", agent, tmp_path, options={"world": worlds}, tasks=999, attempts=2)
    lines = [line for path in worlds.glob("*/tasks.jsonl") for line in path.read_text().splitlines()]
    held_out = sum(json.loads(line)["split"] == "test" for line in lines)
    assert (summary.episodes, summary.tasks, summary.success_rate) == (2 * held_out, held_out, rate)
    assert {path.name for path in tmp_path.iterdir()} == {
        "run.json",
        "episodes.jsonl",
        "summary.json",
        "report.html",
    }
    assert json.loads((tmp_path / "summary.json").read_text())["interval"] == list(summary.interval)
    assert {episode.task.split for episode in read_episodes(tmp_path)} == {"test"}


def test_random_play_does_not_depend_on_concurrency(worlds, tmp_path):
    def replies(concurrency):
        out = tmp_path / str(concurrency)
        evaluate(
            "ToolWorld-v0", "random", out, options={"world": worlds}, attempts=2, concurrency=concurrency
        )
        return {each.id: [turn.reply for turn in each.turns] for each in read_episodes(out)}

    alone = replies(1)
    assert alone == replies(8)
    assert alone["test-0#0"] != alone["test-0#1"]


def test_a_resumed_run_plays_only_what_is_missing_even_after_a_torn_line(tmp_path):
    evaluate("Sums-v0", Counting(), tmp_path, tasks=10)
    path, agent = tmp_path / "episodes.jsonl", Counting()
    lines = whole_lines(path)
    path.write_bytes(b"".join(lines[:6]) + lines[6][:50])
    assert evaluate("Sums-v0", agent, tmp_path, tasks=10).episodes == 10
    assert agent.calls == 4
    assert sorted(whole_lines(path)) == sorted(lines)


def test_a_damaged_line_is_named_and_nothing_is_dropped(tmp_path):
    evaluate("Sums-v0", "oracle", tmp_path, tasks=3)
    path = tmp_path / "episodes.jsonl"
    path.write_bytes(damaged := b"{oops\n" + path.read_bytes())
    with pytest.raises(InputError, match="line 1"):
        evaluate("Sums-v0", "oracle", tmp_path, tasks=3)
    assert path.read_bytes() == damaged


@pytest.mark.long
def test_a_killed_run_loses_and_repeats_nothing(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nfrom tests.support.envs import Sums\n"
        "class Slow(Sums):\n    blocking = True\n"
        "    def act(self, action):\n        time.sleep(0.05)\n"
        f"        print(self.task_id, file=open({str(tmp_path / 'played')!r}, 'a'), flush=True)\n"
        "        return super().act(action)\n"
    )
    out = tmp_path / "run"
    arguments = [
        "eval",
        f"{tmp_path}/slow.py:Slow",
        "--agent",
        "oracle",
        "--tasks",
        80,
        "--concurrency",
        2,
        "--out",
        out,
    ]
    kill_when(lambda: len(whole_lines(out / "episodes.jsonl")) >= 10, *arguments)
    finished = whole_lines(out / "episodes.jsonl")
    assert len(finished) < 80
    assert json.loads(run(*arguments, "--json").stdout)["episodes"] == 80
    assert whole_lines(out / "episodes.jsonl")[: len(finished)] == finished
    assert sorted(each.task.seed for each in read_episodes(out)) == list(range(80))
    played = (tmp_path / "played").read_text().split()
    assert all(played.count(json.loads(line)["task_id"]) == 1 for line in finished)


class Flaky(Sums):
    down: ClassVar[set[str]] = set()

    def act(self, action):
        if self.task_id in self.down:
            raise InfrastructureError("the server is down")
        return super().act(action)


def test_errors_are_not_scored_and_are_tried_again_on_resume(tmp_path, monkeypatch):
    gym_agents.register("Flaky-v0", Flaky)
    monkeypatch.setattr(Flaky, "down", {"test-1", "test-4"})
    summary = evaluate("Flaky-v0", "oracle", tmp_path, tasks=6)
    assert (summary.episodes, summary.errors, summary.success_rate) == (4, 2, 1.0)
    assert summary.first_error == "the server is down"
    monkeypatch.setattr(Flaky, "down", set())
    summary = evaluate("Flaky-v0", "oracle", tmp_path, tasks=6)
    assert (summary.episodes, summary.errors) == (6, 0)


def test_other_settings_or_an_edited_world_are_refused(tiny_world, tmp_path):
    world = shutil.copytree(tiny_world, tmp_path / "world")
    evaluate("ToolWorld-v0", "oracle", tmp_path / "run", options={"world": world})
    with pytest.raises(InputError, match=r'agent\.name was "oracle" and is now "noop"'):
        evaluate("ToolWorld-v0", "noop", tmp_path / "run", options={"world": world})
    (world / "tasks.jsonl").write_text((world / "tasks.jsonl").read_text().replace("Please", "Kindly"))
    with pytest.raises(InputError, match="task_files was"):
        evaluate("ToolWorld-v0", "oracle", tmp_path / "run", options={"world": world})


def test_a_folder_in_use_or_with_other_files_is_refused(tmp_path):
    with (
        open_run(tmp_path / "run", {}),
        pytest.raises(InputError, match="Another process"),
        open_run(tmp_path / "run", {}),
    ):
        pass
    with pytest.raises(InputError, match="already holds other files"):
        evaluate("Sums-v0", "oracle", tmp_path)


def test_it_works_inside_a_running_event_loop(tmp_path):
    async def notebook_cell():
        return evaluate("Sums-v0", "oracle", tmp_path, tasks=3)

    assert asyncio.run(notebook_cell()).success_rate == 1


def test_an_agents_text_stays_text_in_the_log_and_the_report(tmp_path):
    text = "</pre><script>alert(1)</script> {{ 7 * 7 }} \ud800\u2028"

    class Rude(OracleAgent):
        async def act(self, view):
            return Reply(text)

    evaluate("Sums-v0", Rude(), tmp_path, tasks=1)
    page = (tmp_path / "report.html").read_text()
    assert "alert(1)" not in page
    assert next(read_episodes(tmp_path)).turns[0].reply == text


def test_an_edited_or_faulty_environment_file_is_refused(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from tests.support.envs import Sums\n"
        "class Mine(Sums): pass\n"
        "class Faulty(Sums):\n    def start(self): return 1 / 0\n"
    )
    with pytest.raises(InputError, match=r"could not be started: ZeroDivisionError.*mine\.py, line 4"):
        evaluate(f"{path}:Faulty", "oracle", tmp_path / "run")
    evaluate(f"{path}:Mine", "oracle", tmp_path / "run", tasks=1)
    path.write_text(path.read_text() + "Mine.max_turns = 1")
    with pytest.raises(InputError, match="task_files was"):
        evaluate(f"{path}:Mine", "oracle", tmp_path / "run", tasks=1)
