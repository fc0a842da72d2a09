import random
from collections import Counter

import pytest

import gym_agents
from gym_agents import Ending, InputError, InvalidAction
from gym_agents.envs.team.debate.ballot import read_answer, read_vote, winner


def say(match, *replies):
    return match.step(dict(zip(match.seats, replies, strict=True)))


def numbers_read(game, round_number=0):
    return [[int(each[8:]) for each in game.reads(round_number)[seat]] for seat in game.seats]


def test_a_minority_can_win_over_the_others(begin):
    match = begin("Debate-v0", env="Sums-v0", token_cost=0)
    right = str(sum(map(int, match.observations["debater_0"].split("?")[0].split("+"))))
    say(match, "1", "1", f"{right} <why>I added them.</why>")
    assert match.observations["debater_0"] == (
        f"debater_1: 1\ndebater_2: {right} <why>I added them.</why>\nAnswer again."
    )
    say(match, right, "1", right)
    assert match.infos["debater_1"]["choices"] == ["debater_1", "debater_0", "debater_2", "pass"]
    assert say(match, "debater_0", "1", "I vote for Debater 2.") == {
        "debater_0": {"task": 1},
        "debater_1": {"task": 1, "dissent": -0.2},
        "debater_2": {"task": 1},
    }
    assert match.observations["debater_1"] == f"The vote chose:\ndebater_0: {right}\nNoted."
    assert all(map(match.succeeded, match.seats))


def test_being_outvoted_costs_nothing_when_the_team_is_wrong(begin):
    match = begin("Debate-v0", env="Sums-v0", rounds=1, token_cost=0)
    say(match, "1", "1", match.oracle("debater_2"))
    assert say(match, "0", "1", "2") == {seat: {"task": 0} for seat in match.seats}
    assert match.ending is Ending.TERMINATED


def test_each_action_of_a_long_task_is_debated_afresh(begin):
    match = begin("Debate-v0", env="Countdown-v0", length=4, rounds=1, token_cost=0)
    for turn in range(4):
        code = match.observations["debater_0"].split("Code ")[1].split()[0]
        say(match, code[::-1], code[::-1], code[::-1] if turn else "no idea")
        earned = say(match, "0", "0", "2")
    assert earned["debater_2"] == {"task": 1, "dissent": pytest.approx(-0.2 / 4)}
    assert match.infos["debater_2"]["measures"] == {"env_turns": 4, "tokens": 12, "dissent": 0.25}


def test_tokens_are_charged_to_their_sender_up_to_a_limit(begin):
    match = begin("Debate-v0", env="Sums-v0", token_cost=0.01)
    earned = say(match, "12345", "<think>free of charge</think>日本語", "x" * 1000)
    assert [parts["tokens"] for parts in earned.values()] == pytest.approx([-0.02, -0.03, -1])
    assert say(match, "1", "1", "x" * 1000)["debater_2"]["tokens"] == 0


def test_an_empty_reply_keeps_the_earlier_answer(begin):
    match = begin("Debate-v0", env="Sums-v0")
    say(match, "1", "2", "")
    say(match, "<why>Hm.</why>", "3", "")
    assert not match.infos["debater_0"]["valid"]
    assert match.observations["debater_1"] == "debater_0: 1\nVote for one of: debater_1, debater_0, pass."


def test_a_vote_for_an_unread_answer_is_not_counted(begin):
    match = begin("Debate-v0", env="Sums-v0", rounds=1, graph="star")
    say(match, "10", "11", "12")
    say(match, "debater_0", "debater_2", "debater_1")
    assert [match.infos[seat]["valid"] for seat in match.seats] == [True, False, False]
    assert "The vote chose:\ndebater_0: 10" in match.observations["debater_1"]


@pytest.mark.parametrize("first", ["", "7"])
def test_a_debate_without_answers_or_votes_is_truncated(begin, first):
    match = begin("Debate-v0", env="Sums-v0", rounds=1)
    say(match, first, first, first)
    while match.ending is None:
        say(match, "", "", "")
    assert (match.ending, match.env.turn, match.env.submitted) == (Ending.TRUNCATED, 4, 0)


def ballot(*actions, has_tools=False):
    return {str(seat): read_answer(action, has_tools=has_tools) for seat, action in enumerate(actions)}


def test_votes_for_one_action_are_pooled():
    calls = ballot(
        '{"name": "g", "arguments": {}}',
        '{"name": "f", "arguments": {"a": 1, "b": 2}}',
        '```json\n{"arguments": {"b": 2, "a": 1}, "name": "f"}\n```',
        '{"name": "f", "arguments": {"a": 1,"b": 2}}<why>So.</why>',
        has_tools=True,
    )
    assert winner(calls, "00123", random.Random(0)) == "1"


def test_votes_beat_authors_and_authors_break_ties():
    assert winner(ballot("a", "b", "b"), "001", random.Random(0)) == "0"
    assert {winner(ballot("a", "b", "b"), "01", random.Random(seed)) for seed in range(20)} == {"1"}


def test_the_last_tie_favours_no_seat(begin):
    match, winners = begin("Debate-v0", env="Sums-v0", rounds=1), Counter()
    for seed in range(150):
        match.reset(seed)
        say(match, "a", "b", "c")
        say(match, "pass", "pass", "pass")
        winners[match.observations["debater_0"].splitlines()[1]] += 1
    assert len(winners) == 3 and min(winners.values()) > 30


@pytest.mark.parametrize("reply", ["", "debater_1 or debater_10", "debater_100", "-1", "1.5"])
def test_an_unclear_vote_is_refused(reply):
    with pytest.raises(InvalidAction, match="debater_1, debater_10, pass"):
        read_vote(reply, ["debater_1", "debater_10"])


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        ("full", [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]),
        ("ring", [[1, 3], [0, 2], [1, 3], [0, 2]]),
        ("star", [[1, 2, 3], [0], [0], [0]]),
    ],
)
def test_the_fixed_graphs(begin, graph, expected):
    game = begin("Debate-v0", env="Sums-v0", debaters=4, graph=graph).env
    assert numbers_read(game, 0) == numbers_read(game, 5) == expected


@pytest.mark.parametrize("changing", [False, True])
@pytest.mark.parametrize(
    ("options", "degrees"),
    [
        ({"graph": "ring"}, [2] * 5),
        ({"graph": "star"}, [1, 1, 1, 1, 4]),
        ({"graph": "random", "neighbours": 3}, [3] * 5),
    ],
)
def test_a_changing_graph_keeps_its_shape_and_is_what_seats_read(begin, options, degrees, changing):
    match = begin("Debate-v0", env="Sums-v0", debaters=5, rounds=6, changing=changing, **options)
    graphs = set()
    for _ in range(6):
        say(match, *"abcde")
        read = {seat: match.observations[seat].splitlines()[:-1] for seat in match.seats}
        assert sorted(map(len, read.values())) == degrees
        assert not any(line.startswith(seat) for seat, lines in read.items() for line in lines)
        graphs.add(str(read))
    assert (len(graphs) > 1) == changing


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"debaters": 1}, "at least 2"),
        ({"rounds": 0}, "at least 1"),
        ({"graph": "tree"}, "ring"),
        ({"neighbours": 1}, "goes with graph='random'"),
        ({"graph": "random", "neighbours": 3}, "2 at most"),
        ({"token_cost": float("nan")}, "token_cost must be"),
        ({"dissent_cost": -1}, "dissent_cost must be"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make("Debate-v0", **options)
