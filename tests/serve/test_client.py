"""Our client, against the same environment in this process."""

import asyncio
import contextlib
import gc
import subprocess
import sys
import warnings

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import gym_agents
from gym_agents import InfrastructureError, InputError
from gym_agents.core.match import Match
from gym_agents.serve import connect
from tests.serve.probes import SECRET, Probe, eventually, solution


@pytest.mark.parametrize(
    ("env", "options"),
    [
        ("SynthWorld-v0", {}),
        ("Sokoban-v0", {"difficulty": "easy"}),
        ("Countdown-v0", {"max_turns": 2}),
        ("Bargaining-v0", {"seat": "buyer"}),
        ("Bargaining-v0", {}),
        ("Handshake-v0", {}),
        ("Handshake-v0", {"max_turns": 1}),
    ],
)
def test_a_served_episode_equals_a_local_one(serve, env, options):
    local, remote = Match.of(gym_agents.make(env, **options)), Match.of(connect(serve(env, options).url))
    assert remote.is_game == local.is_game and not remote.has_oracle
    for seed in (0, 1):
        local.reset(seed)
        remote.reset(seed)
        is_first = True
        while True:
            for name in ("observations", "infos", "movers", "ending"):
                assert getattr(remote, name) == getattr(local, name)
            if local.ending:
                break
            replies = {seat: "" if is_first and seed else local.oracle(seat) for seat in local.movers}
            assert remote.step(replies) == local.step(replies)
            is_first = False
    remote.close()


def test_it_passes_gymnasiums_checker(serve):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(connect(serve("Countdown-v0").url), skip_render_check=True)


@pytest.mark.filterwarnings("ignore:.*(space|NumPy|numpy)")
def test_a_game_passes_pettingzoos_checker(serve, capsys):
    api_test(connect(serve("Handshake-v0").url), num_cycles=10)
    assert "Passed API test" in capsys.readouterr().out


def test_it_works_in_a_vector_of_processes(serve):
    url = serve("Sums-v0").url
    with contextlib.closing(gymnasium.vector.AsyncVectorEnv([lambda: connect(url)] * 2)) as envs:
        envs.reset(seed=[0, 1])
        rewards = envs.step((solution("Sums-v0", 0)[0], "no"))[1]
    assert list(rewards) == [1.0, 0.0]


def test_it_works_inside_a_running_loop(serve):
    async def main():
        return connect(serve("Probe-v0").url).reset()[0]

    assert asyncio.run(main()) == "Ready."


def test_a_fork_is_independent(serve):
    env, replies = connect(serve("Countdown-v0", {"length": 2}).url), solution("Countdown-v0", 5, length=2)
    env.reset(seed=5)
    env.step(replies[0])
    twin = env.fork()
    assert twin.step(replies[1])[1:3] == (1.0, True)
    assert env.step("no")[1:3] == (0.0, False)


def test_eval_gives_the_same_episodes_through_a_server(serve, tmp_path):
    def replies(env, out, **options):
        gym_agents.evaluate(env, "random", tmp_path / out, options=options, tasks=6)
        episodes = sorted(gym_agents.read_episodes(tmp_path / out), key=lambda each: each.task.seed)
        return [(each.task_id, each.turns[0].observation, each.scored) for each in episodes]

    url = serve("FrozenLake-v0", splits=["train", "test"]).url
    assert replies("gym_agents.serve:connect", "remote", url=url) == replies("FrozenLake-v0", "local")


def test_a_split_that_is_not_served_is_never_replaced_by_another(serve):
    with pytest.raises(InputError, match="Start it with --split test"):
        connect(serve("Sums-v0").url, split="test")


def test_a_finite_sets_size_is_passed_on(serve, tiny_world):
    options = {"world": tiny_world}
    size = gym_agents.make("ToolWorld-v0", **options).num_tasks
    assert size and connect(serve("ToolWorld-v0", options).url).num_tasks == size


@pytest.mark.parametrize("action", ["bug", "outage", "nan", pytest.param("x" * 3000, id="too long")])
def test_a_failure_raises_and_the_next_episode_works(serve, action):
    env = connect(serve("Probe-v0", message_bytes=2000).url)
    env.reset()
    with pytest.raises(InfrastructureError):
        env.step(action)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("a")
    env.reset()
    assert env.step(SECRET)[1] == 1.0


def test_a_failure_is_recorded_and_not_scored(serve, tmp_path, monkeypatch):
    url = serve("Probe-v0", splits=["test"]).url
    monkeypatch.setattr(Probe, "act", lambda self, action: 1 / 0)
    gym_agents.evaluate("gym_agents.serve:connect", "noop", tmp_path, options={"url": url}, tasks=2)
    errors = [each.error for each in gym_agents.read_episodes(tmp_path) if not each.scored]
    assert len(errors) == 2 and "ZeroDivisionError" in errors[0]


def test_a_stopped_server_raises(serve):
    server = serve("Probe-v0")
    env = connect(server.url)
    env.reset()
    server.close()
    for attempt in (lambda: env.step("a"), env.reset, lambda: connect(server.url)):
        with pytest.raises(InfrastructureError, match=server.url):
            attempt()


def test_after_idleness_a_step_raises_and_a_reset_connects_again(serve):
    server = serve("Probe-v0", idle_seconds=1)
    in_play, between = connect(server.url), connect(server.url)
    in_play.reset()
    between.reset()
    eventually(lambda: server.connections == 0)
    with pytest.raises(InfrastructureError, match="idle"):
        in_play.step("a")
    assert between.reset()[0] == "Ready."


def test_a_late_answer_is_never_taken_for_the_next(serve):
    env = connect(serve("Probe-v0").url, timeout=1)
    env.reset()
    with pytest.raises(InfrastructureError, match="did not answer"):
        env.step("wait")
    Probe.release.set()
    assert env.reset()[0] == "Ready."


def test_a_full_server_raises_and_closing_frees_the_place_at_once(serve):
    server = serve("Probe-v0", connections=1)
    first, second = connect(server.url), connect(server.url)
    first.reset()
    with pytest.raises(InfrastructureError, match="full"):
        second.reset()
    first.close()
    assert second.reset()[0] == "Ready."


def test_a_forgotten_client_gives_its_place_back(serve):
    server = serve("Probe-v0")
    connect(server.url).reset()
    gc.collect()
    eventually(lambda: Probe.made[-1].is_closed)


def test_a_program_that_never_closes_its_client_exits_quietly(serve):
    program = "import sys; from gym_agents.serve import connect; env = connect(sys.argv[1]); env.reset()"
    done = subprocess.run([sys.executable, "-c", program, serve("Sums-v0").url], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("url", ["", "ftp://localhost", "http://localhost:port", "http://me:key@localhost"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(InputError, match="The URL") as caught:
        connect(url)
    assert "key" not in str(caught.value)


def test_a_url_may_be_spelt_as_openenv_spells_it(serve):
    address = serve("Probe-v0").url.removeprefix("http://")
    for url in (address, f"ws://{address}/ws", f"http://{address}/"):
        assert connect(url).reset()[0] == "Ready."
    with pytest.raises(InputError, match="not an environment"):
        connect(f"{address}/elsewhere")
