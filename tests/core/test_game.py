import pytest

import gym_agents
from gym_agents import InputError


def test_a_simultaneous_move_stays_hidden_until_all_have_moved():
    game = gym_agents.make("Handshake-v0")
    game.reset(seed=0)
    before = game.observe("right_0"), dict(game.infos["right_0"])
    game.step("<think>private</think>hello")
    assert (game.observe("right_0"), game.infos["right_0"]) == before
    game.step("hi")
    assert game.observe("right_0").endswith("Heard: hello")


def test_only_the_offender_is_told_of_an_invalid_move():
    game = gym_agents.make("Handshake-v0", parallel=True)
    game.reset(seed=0)
    observations, *_, infos = game.step({"left_0": "", "right_0": "hi"})
    assert observations["left_0"].startswith("Say something.")
    assert "Say something" not in observations["right_0"]
    assert (infos["left_0"]["valid"], infos["right_0"]["valid"]) == (False, True)


def test_the_parallel_form_and_its_fork_are_won_by_the_oracle():
    game = gym_agents.make("Handshake-v0", parallel=True)
    game.reset(seed=1)
    game.step({seat: game.oracle(seat) for seat in game.agents})
    for each in (game.unwrapped.fork(), game):
        _, rewards, terminations, truncations, _ = each.step(
            {seat: each.oracle(seat) for seat in each.agents}
        )
        assert rewards == {"left_0": 1.0, "right_0": 1.0}
        assert all(terminations.values()) and not any(truncations.values())
        assert each.agents == []


def test_a_seat_that_moves_second_still_gets_the_rules():
    game = gym_agents.make("Nim-v0")
    game.reset(seed=0)
    game.step(game.oracle(game.agent_selection))
    assert "last stone" in game.last()[4]["instructions"]


def test_a_game_in_turns_has_no_parallel_form():
    with pytest.raises(InputError, match="no Parallel form"):
        gym_agents.make("Nim-v0", parallel=True)
