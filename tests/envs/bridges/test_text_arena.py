import itertools
import re
import signal

import gymnasium
import pettingzoo
import pytest

import gym_agents
from tests.support.commands import run

pytestmark = pytest.mark.usefixtures("needs_text_arena")


def started(game, seed=0, **options):
    env = gym_agents.make("TextArena-v0", game=game, **options)
    env.reset(seed=seed)
    return env


def test_the_number_of_players_decides_the_interface():
    assert isinstance(started("GuessTheNumber-v0"), gymnasium.Env)
    assert isinstance(started("TicTacToe-v0"), pettingzoo.AECEnv)
    assert len(started("LiarsDice-v0", players=3).agents) == 3


def test_invalid_moves_cost_turns_and_do_not_forfeit():
    env = started("TicTacToe-v0")
    env.step("[0]")
    others_view = env.observe("player_0")
    for _ in range(3):
        env.step("[0]")
        assert env.agent_selection == "player_1" and not env.infos["player_1"]["valid"]
        assert env.observe("player_0") == others_view
    for cell in "3142":
        env.step(cell)
    assert env.rewards == {"player_0": 1, "player_1": -1}
    assert env.infos["player_0"]["success"] and all(env.terminations.values()) and env.turn == 8


def test_stalling_to_the_turn_limit_loses_and_sets_one_flag():
    env = started("TicTacToe-v0", max_turns=4)
    for reply in ("[0]", "no", "no", "[1]"):
        env.step(reply)
    assert env.rewards == {"player_0": 0, "player_1": -1}
    assert all(env.truncations.values()) and not any(env.terminations.values())


def test_a_seat_sees_nothing_of_the_others_card_or_thoughts():
    env, seen_by_card, deals = started("KuhnPoker-v0"), {}, set()
    for seed in range(30):
        env.reset(seed=seed)
        cards = [re.search(r"Your card is: '(\w)'", env.observe(seat))[1] for seat in env.agents]
        deals.add(tuple(cards))
        seen = (env.observe("player_0"), env.infos["player_0"]["state_key"])
        assert seen_by_card.setdefault(cards[0], seen) == seen
    assert len(deals) == 6
    env.step("<think>a bluff</think>[bet]")
    assert "bluff" not in env.observe(env.agent_selection)


def test_replies_stay_hidden_where_the_games_wrapper_hides_them():
    for game, is_shown in (("TicTacToe-v0", True), ("TicTacToe-v0-train", False)):
        env = started(game)
        env.step("My plan is the centre. [4]")
        assert ("My plan" in env.observe("player_1")) is is_shown


def test_a_mine_ends_the_game_although_text_arena_calls_it_an_invalid_move():
    env = started("Minesweeper-v0")
    env.step("[0 0]")
    steps = [env.fork().step(f"[{row} {column}]") for row in range(8) for column in range(8)]
    assert [step[2] for step in steps if "hit a mine" in step[0]] == [True] * 10


def test_a_point_in_a_game_of_points_is_no_success():
    env = gym_agents.make("TextArena-v0", game="Set-v0")
    cards = dict(re.findall(r"^(\d+): (.+)$", env.reset(seed=0)[0], re.MULTILINE))
    found = next(
        trio
        for trio in itertools.combinations(cards, 3)
        if all(len(set(trait)) != 2 for trait in zip(*(cards[card].split() for card in trio), strict=True))
    )
    for _ in range(20):
        _, reward, terminated, _, info = env.step(f"[{', '.join(found)}]")
    assert terminated and reward >= 1 and not info["success"]


def test_one_seat_plays_against_a_function():
    replies = iter("34")
    env = started("TicTacToe-v0", seat="player_0", opponent=lambda observation, info: next(replies))
    assert [env.step(cell)[1] for cell in "012"] == [0, 0, 1]


@pytest.mark.long
def test_check_passes_what_is_promised_and_names_the_rest():
    report = gym_agents.check("TextArena-v0", options={"game": "KuhnPoker-v0", "max_turns": 8}, tasks=2)
    others = {each.name: each.status for each in report.checks if each.status != "passed"}
    assert others == dict.fromkeys(["oracle", "noop", "random", "splits"], "not promised")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "TicTacTo-v0"}, "Did you mean 'TicTacToe-v0'"),
        ({"game": "TicTacToe-v0", "players": 3}, "cannot start with players=3"),
        ({"game": "TicTacToe-v0", "players": 0}, "at least 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gym_agents.InputError, match=message):
        gym_agents.make("TextArena-v0", **options)


def test_play_runs_both_seats():
    played = run("play", "TextArena-v0", "-o", "game=TicTacToe-v0", input="0\n3\n1\n4\n2\n")
    assert "player_0: solved, reward 1" in played.stdout and played.stderr == ""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_hung_game_process_is_an_infrastructure_error_until_the_next_reset(ending, monkeypatch):
    env = started("GuessTheNumber-v0")
    expected = env.fork().step("[7]")
    env.remote.host.process.send_signal(ending)
    with monkeypatch.context() as patch, pytest.raises(gym_agents.InfrastructureError):
        patch.setattr("gym_agents.envs.bridges.deadline.ANSWER_SECONDS", 0.2)
        env.step("[7]")
    env.reset(seed=0)
    assert env.step("[7]") == expected
