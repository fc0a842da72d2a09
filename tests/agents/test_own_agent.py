"""A user's function or class, asked turn by turn."""

import asyncio
import functools
import json
import sys
import threading

import pytest

from gym_agents import (
    ContextOverflow,
    InfrastructureError,
    InputError,
    evaluate,
    make,
    read_episodes,
    tournament,
)
from gym_agents.agents import Reply, as_opponent
from gym_agents.agents.protocol import CRASH
from tests.support.commands import run


def reverse(obs):
    return obs.split()[-1][::-1]


async def reverse_later(observation):
    await asyncio.sleep(0)
    return reverse(observation)


class Reverser:
    def __call__(self, observation):
        return reverse(observation)


class AsyncReverser:
    async def act(self, observation):
        return reverse(observation)

    async def close(self):
        pass


def crashes_in(folder):
    turns = (turn for episode in read_episodes(folder) for turn in episode.turns)
    return [turn.extras[CRASH] for turn in turns if CRASH in turn.extras]


@pytest.mark.parametrize(
    "agent",
    [
        reverse,
        reverse_later,
        Reverser,
        Reverser(),
        AsyncReverser,
        AsyncReverser(),
        lambda *seen: reverse(*seen),
        lambda seen: reverse_later(seen),
        lambda messages: reverse(messages[-1]["content"]),
        lambda view: Reply(reverse(view.observation)),
        functools.partial(reverse),
        f"{__file__}:reverse",
        "tests.agents.test_own_agent:Reverser",
    ],
)
def test_each_form_of_agent_plays(agent, tmp_path):
    summary = evaluate("Countdown-v0", agent, tmp_path, tasks=2)
    assert (summary.success_rate, summary.mean_turns) == (1, 4)


def test_parameters_are_filled_by_name_and_the_rest_are_options(tmp_path):
    seen = []

    def agent(instructions, history, messages, seat, temperature, tag, other=1):
        seen.append((instructions, len(history), [each["role"] for each in messages], seat, temperature, tag))
        return Reply("x", extras={"cost": 0.25})

    settings = {"options": {"max_turns": 2}, "tasks": 1, "temperature": 0.5}
    evaluate("Countdown-v0", agent, tmp_path, agent_options={"tag": {"a": 1}}, **settings)
    roles = ["system", "user", "assistant", "user"]
    assert seen[1] == ("Reverse each code.", 1, roles, "agent_0", 0.5, {"a": 1})
    extras = next(read_episodes(tmp_path)).turns[0].extras
    assert extras["cost"] == 0.25 and extras["seconds"] > 0
    with pytest.raises(InputError, match=r"options\.tag\.a was 1 and is now 2"):
        evaluate("Countdown-v0", agent, tmp_path, agent_options={"tag.a": 2}, **settings)
    with pytest.raises(InputError, match="needs a value for 'tag'"):
        evaluate("Countdown-v0", agent, tmp_path / "new", **settings)


def test_a_class_has_an_instance_and_a_thread_for_each_episode_and_seat(tmp_path):
    closed = []

    class Partner:
        def __init__(self, seat):
            self.seat, self.threads, self.turns = seat, {threading.current_thread()}, 0

        def act(self, observation):
            self.turns += 1
            self.threads.add(threading.current_thread())
            return observation.split()[1].rstrip(".") if self.turns == 1 else reverse(observation)

        def close(self):
            closed.append((self.seat, self.turns, len(self.threads)))

    assert evaluate("Handshake-v0", Partner, tmp_path, tasks=3).success_rate == 1
    assert sorted(closed) == [("left_0", 2, 1)] * 3 + [("right_0", 2, 1)] * 3


def test_a_blocking_agent_holds_up_no_other_episode(tmp_path):
    all_waiting = threading.Barrier(48)

    def add(observation):
        all_waiting.wait(60)
        return sum(map(int, observation.rstrip("?").split("+")))

    assert evaluate("Sums-v0", add, tmp_path, tasks=48).success_rate == 1


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero (test_own_agent.py, line"),
        (lambda: next(iter(())), "StopIteration"),
        (sys.exit, "SystemExit"),
        (lambda: None, "not None"),
        (lambda: Reply("x", extras={"cost": "1"}), "cost must be a number"),
    ],
)
def test_crashing_on_the_hard_tasks_does_not_raise_the_rate(fail, cause, tmp_path, caplog):
    def even_only(observation, info):
        return fail() if int(info["task_id"][-1]) % 2 else reverse(observation)

    for _ in range(2):
        summary = evaluate("Countdown-v0", even_only, tmp_path, tasks=6)
        assert (summary.episodes, summary.errors, summary.crashes, summary.success_rate) == (6, 0, 3, 0.5)
    assert [cause in each for each in crashes_in(tmp_path)] == [True] * 3
    assert caplog.text.count("The agent crashed") == 1


def test_a_crash_in_a_game_earns_what_doing_nothing_earns(tmp_path):
    def broken(observation):
        raise RuntimeError

    agents = {"broken": broken, "noop": "noop", "oracle": "oracle"}
    standings = tournament("Bargaining-v0", agents, tmp_path, tasks=3)
    table = {each.agent: each for each in standings.table}
    assert table["broken"].by_seat == table["noop"].by_seat
    assert table["broken"].by_rival["oracle"] == table["noop"].by_rival["oracle"]
    assert standings.crashes > 0


def test_an_agent_that_never_replies_is_a_crash(tmp_path):
    never = threading.Event()
    summary = evaluate("Sums-v0", lambda _: never.wait(), tmp_path, tasks=2, agent_options={"timeout": 0.05})
    never.set()
    assert (summary.episodes, summary.success_rate) == (2, 0)
    assert crashes_in(tmp_path) == ["TimeoutError: The agent made no move for 0.05 s."] * 2


def test_an_agent_can_say_that_a_failure_is_not_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-very-secret")

    def raising(error):
        def agent(observation, history):
            if history:
                raise error
            return reverse(observation)

        return agent

    down = ExceptionGroup("tasks", [InfrastructureError("no sk-very-secret")])
    summary = evaluate("Countdown-v0", raising(down), tmp_path / "down", tasks=1)
    assert (summary.episodes, summary.errors, summary.first_error) == (0, 1, "no [key]")
    assert evaluate("Countdown-v0", raising(ContextOverflow()), tmp_path / "full", tasks=1).endings == {
        "overflow": 1
    }
    with pytest.raises(InputError, match="wrong key"):
        evaluate("Countdown-v0", raising(InputError("wrong key")), tmp_path / "key", tasks=1)
    evaluate("Countdown-v0", raising(ValueError("bad sk-very-secret")), tmp_path / "crash", tasks=1)
    assert not any(b"very-secret" in path.read_bytes() for path in tmp_path.glob("*/*"))


def test_an_edited_file_is_refused_on_resume_and_played_in_a_new_run(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def act(seen):\n    return seen.split()[-1][::+1]\n")
    assert evaluate("Countdown-v0", f"{path}:act", tmp_path / "old", tasks=1).success_rate == 0
    path.write_text(path.read_text().replace("+1", "-1"))
    with pytest.raises(InputError, match=r"agent\.source was"):
        evaluate("Countdown-v0", f"{path}:act", tmp_path / "old", tasks=1)
    assert evaluate("Countdown-v0", f"{path}:act", tmp_path / "new", tasks=1).success_rate == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.py", "Name the function or class"),
        ("mine.py:acts", "Did you mean 'act'"),
        ("mine.py:LIMIT", "is not an agent"),
        ("mine.py:Empty", "is not an agent"),
        ("other.py:act", "There is no file"),
        ("broken.py:act", "broken.py, line 2, could not be imported: NameError"),
        ("broken:act", "write broken.py:act"),
        ("opneai:m", "Unknown agent 'opneai:m'.*openai:MODEL"),
    ],
)
def test_a_wrong_name_is_explained_before_anything_is_written(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    (tmp_path / "mine.py").write_text("LIMIT = 3\nclass Empty: pass\ndef act(seen): return ''\n")
    (tmp_path / "broken.py").write_text("\noops\n")
    with pytest.raises(InputError, match=message):
        evaluate("Sums-v0", name, "run")
    assert not (tmp_path / "run").exists()


def test_the_command_tells_of_crashes_and_does_not_wait_for_a_stuck_thread(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import time\ndef act(seen):\n    print('hello')\n    time.sleep(9999)\n"
    )
    agent = ["--agent", f"{tmp_path}/mine.py:act", "-a", "timeout=0.5"]
    ran = run("eval", "tests.support.envs:Sums", *agent, "--tasks", 2, "--json", "--out", tmp_path / "run")
    assert (ran.returncode, json.loads(ran.stdout)["crashes"]) == (1, 2)
    assert "The agent crashed in 2 episodes" in ran.stderr


def test_a_run_is_not_resumed_with_other_bound_arguments(tmp_path):
    def say(observation, word):
        return word

    evaluate("Sums-v0", functools.partial(say, word="a"), tmp_path, tasks=1)
    with pytest.raises(InputError, match="arguments was"):
        evaluate("Sums-v0", functools.partial(say, word="b"), tmp_path, tasks=1)


def test_a_class_is_refused_where_it_would_lose_its_state():
    env = make("Handshake-v0", seat="left_0", opponent=as_opponent(f"{__file__}:Reverser"))
    env.reset(seed=0)
    with pytest.raises(InputError, match="from the start"):
        for _ in range(3):
            env.step("hello")


def test_a_key_among_an_agents_own_settings_is_refused(tmp_path):
    agent = Reverser()
    agent.settings = {"client": {"api_key": "sk-secret"}}
    with pytest.raises(InputError, match="'api_key' cannot be one"):
        evaluate("Countdown-v0", agent, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "options",
    [{"hf_token": "x"}, {"login": "sk-0123456789abcdef"}, {"login": ["Bearer sk-0123456789abcdef"]}],
)
def test_a_key_is_refused_as_an_option_under_any_name(options, tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_KEY", "sk-0123456789abcdef")
    with pytest.raises(InputError, match="stored with the run") as refused:
        evaluate("Sums-v0", lambda _, login="", hf_token="": "0", tmp_path, tasks=1, agent_options=options)
    assert "sk-" not in str(refused.value) and not list(tmp_path.iterdir())
