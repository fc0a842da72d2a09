"""What a client that speaks OpenEnv can do, and what it cannot."""

import json

import gymnasium
import numpy as np
import pytest

import gym_agents
from gym_agents import AnyText, InputError
from gym_agents.serve import EnvServer
from tests.serve.probes import SECRET, Probe, fetch, solution, talk

RESET = ("reset", {"seed": 0})


def step(action):
    return "step", {"action": action}


def test_an_episode_travels_in_openenvs_frames(serve):
    observation, info = gym_agents.make("Sums-v0").reset(seed=3)
    answer = sum(map(int, observation.rstrip("?").split("+")))
    reset = ("reset", {"seed": 3, "episode_id": "mine"})
    first, last, state = talk(serve("Sums-v0"), reset, step(str(answer)), ("state", {}))
    assert first == {
        "observation": {"instructions": info.pop("instructions"), "text": observation},
        "reward": None,
        "done": False,
        "metadata": {"truncated": False, "info": info},
    }
    assert (last["reward"], last["done"], last["metadata"]["info"]["success"]) == (1.0, True, True)
    assert state == {"episode_id": "mine", "step_count": 1}


def test_the_turn_limit_is_told_apart_from_an_ending(serve):
    _, last = talk(serve("Probe-v0", {"max_turns": 1}), RESET, step("hm"))
    assert last["done"] and last["metadata"]["truncated"]


def test_resets_without_a_seed_give_different_tasks(serve):
    answers = talk(serve("Sums-v0"), *[("reset", {})] * 3)
    assert len({each["metadata"]["info"]["task_id"] for each in answers}) == 3


@pytest.mark.parametrize(
    ("data", "action"),
    [
        ({"action": 7}, "7"),
        ({"action": None}, "null"),
        ({"action": "é\udc80", "metadata": {}}, "é\udc80"),
        ({"name": "find", "arguments": {"action": "é"}}, '{"name": "find", "arguments": {"action": "é"}}'),
        ({"action": ["<think>"]}, '["\\u003cthink>"]'),
    ],
)
def test_a_reply_that_the_client_decoded_as_json_is_text_again(serve, data, action):
    assert talk(serve("Probe-v0"), RESET, ("step", data))[1]["observation"]["text"] == action


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("{", "INVALID_JSON"),
        pytest.param("[" * 100_000, "INVALID_JSON", id="deep"),
        ("[]", "VALIDATION_ERROR"),
        ('{"type": "step", "data": "up"}', "VALIDATION_ERROR"),
        ('{"type": ["reset"]}', "UNKNOWN_TYPE"),
        (("oracle", {}), "UNKNOWN_TYPE"),
        (("mcp", {}), "UNKNOWN_TYPE"),
        (("reset", {"seed": -1}), "VALIDATION_ERROR"),
        (("reset", {"seed": "1"}), "VALIDATION_ERROR"),
        (("reset", {"episode_id": 5}), "VALIDATION_ERROR"),
        (("reset", {"split": "test"}), "VALIDATION_ERROR"),
        (("reset", {"options": {"opponent": "oracle"}}), "VALIDATION_ERROR"),
    ],
)
def test_a_bad_message_is_refused_and_the_episode_goes_on(serve, message, code):
    _, refusal, later = talk(serve("Probe-v0"), RESET, message, step("still here"))
    assert refusal["code"] == code
    assert later["observation"]["text"] == "still here"


def test_a_step_outside_an_episode_is_an_error(serve):
    early, _, _, late = talk(serve("Probe-v0"), step("a"), RESET, step(SECRET), step("a"))
    assert early["code"] == late["code"] == "SESSION_ERROR"


def test_nothing_served_holds_the_oracles_answer(serve):
    server = serve("Probe-v0")
    answers = talk(server, RESET, ("state", {}), step("/oracle"), ("oracle", {}), ("fork", {}), step("bug"))
    pages = [fetch(f"{server.url}/{page}") for page in ("health", "schema", "metadata?details")]
    assert [status for status, _ in pages] == [200] * 3
    assert SECRET not in json.dumps([answers, pages])
    assert {fetch(f"{server.url}/{page}")[0] for page in ("oracle", "state", "tasks", "mcp")} == {404}


@pytest.mark.parametrize(("action", "cause"), [("bug", SECRET), ("outage", SECRET), ("nan", "reward of nan")])
def test_a_failure_is_an_error_whose_cause_stays_in_the_log(serve, caplog, action, cause):
    _, failure, after, again = talk(serve("Probe-v0"), RESET, step(action), step("a"), RESET)
    assert failure["code"] == "EXECUTION_ERROR" and "reward" not in failure
    assert cause in caplog.text and cause not in failure["message"]
    assert after["code"] == "SESSION_ERROR"
    assert again["observation"]["text"] == "Ready."
    assert len(Probe.made) == 3 and Probe.made[1].is_closed


def test_an_environment_that_can_no_longer_be_made_is_a_factory_error(serve, monkeypatch):
    server = serve("Probe-v0")
    monkeypatch.delattr(Probe, "made")
    assert talk(server, RESET)[0]["code"] == "FACTORY_ERROR"


def test_a_client_picks_among_the_served_splits(serve):
    answers = talk(
        serve("Sums-v0", splits=["test", "train"]), RESET, ("reset", {"seed": 0, "split": "train"})
    )
    assert [each["metadata"]["info"]["task_id"] for each in answers] == ["test-0", "train-0"]


def test_a_simultaneous_move_stays_hidden_until_all_have_moved(serve):
    replies = solution("Handshake-v0", 0)
    start, half, whole, _, end = talk(serve("Handshake-v0"), RESET, *map(step, replies))
    assert [each["observation"]["seat"] for each in (start, half, whole)] == ["left_0", "right_0", "left_0"]
    assert replies[0] not in half["observation"]["text"]
    assert whole["metadata"]["seats"]["right_0"]["text"].endswith(f"Heard: {replies[0]}")
    assert (end["reward"], end["done"]) == (1.0, True)


def test_a_supporting_seat_is_played_by_the_server_and_never_shown(serve, tiny_world):
    options = {"world": tiny_world}
    replies = solution("ToolDialogue-Agent-v0", 0, **options)
    answers = talk(serve("ToolDialogue-v0", options), RESET, *map(step, replies))
    assert {seat for each in answers for seat in each["metadata"]["seats"]} == {"agent_0"}
    assert (answers[-1]["reward"], answers[-1]["done"]) == (1.0, True)


class Foreign(gymnasium.Env):
    observation_space = action_space = AnyText()

    def __init__(self, observation: object = "hello"):
        self.observation = observation

    def reset(self, *, seed=None, options=None):
        return self.observation, {}

    def step(self, action):
        return "bye", np.float32(0.5), np.True_, False, {"mask": np.arange(2), "self": self}


def test_an_environment_without_our_base_class_is_served(serve):
    last = talk(serve(f"{__name__}:Foreign"), RESET, step("a"))[1]
    assert (last["reward"], last["done"]) == (0.5, True)
    assert last["metadata"]["info"] == {"mask": [0, 1], "self": None}


@pytest.mark.parametrize(
    ("env", "options", "splits", "message"),
    [
        ("Sumz-v0", {}, [], "Did you mean 'Sums-v0'"),
        ("Countdown-v0", {"lenght": 2}, [], "Did you mean 'length'"),
        ("Sums-v0", {}, ["tset"], "Did you mean 'test'"),
        ("Sums-v0", {"split": "test"}, ["train"], "Name the split once"),
        (f"{__name__}:Foreign", {"observation": 3}, [], "not a text environment"),
    ],
)
def test_bad_settings_are_refused_at_the_start(env, options, splits, message):
    with pytest.raises(InputError, match=message):
        EnvServer(env, options, splits=splits)
