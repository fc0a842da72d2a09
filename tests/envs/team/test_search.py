import itertools
import json
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

import gym_agents
from gym_agents import Ending, InputError
from gym_agents.core.match import Match
from gym_agents.envs.team.search.game import TeamSearch
from gym_agents.envs.team.search.trail import Trail
from tests.support.commands import ROOT

LAYERS = (("key",), ("ann", "ben", "dan"), ("barn", "hall", "pond"))
# key -> ben -> pond
TRAIL = Trail(LAYERS, (0, 1), (("ben",), ("hall", "pond", "barn")))


def playing(trail, **options):
    game = TeamSearch(**{"difficulty": "easy", "scouts": len(trail.hops)} | options)
    game.draw = lambda seed: trail
    match = Match.of(game)
    match.reset(0)
    return match


def say(match, *replies):
    return match.step(dict(zip(match.seats, replies, strict=True)))


def oracles_finish(match):
    while match.ending is None:
        say(match, *map(match.oracle, match.seats))
    return all(map(match.succeeded, match.seats))


def every_linking(trail):
    orders = [itertools.permutations(to, len(of)) for of, to in itertools.pairwise(trail.layers)]
    return [replace(trail, targets=targets) for targets in itertools.product(*orders)]


def test_an_easy_episode_is_a_few_words():
    match = playing(TRAIL)
    assert match.observations == {
        "scout_0": "key -> ben\nSay:",
        "scout_1": "ann -> hall, ben -> pond, dan -> barn\nSay:",
    }
    assert match.infos["scout_0"]["choices"] == ["ann", "ben", "dan", "barn", "hall", "pond", "pass"]
    assert [match.oracle(seat) for seat in match.seats] == ["ben", "pass"]
    say(match, "Ben.", "pass")
    assert match.observations == {"scout_0": "Say:", "scout_1": "scout_0: ben\nSay:"}
    say(match, "", "pond")
    assert match.observations["scout_0"] == "scout_1: pond\nPlace (barn, hall, pond):"
    assert match.infos["scout_0"]["choices"] == ["barn", "hall", "pond"]
    assert say(match, "pond", "It is in the **Pond**.") == {seat: {"task": 1} for seat in match.seats}
    assert match.infos["scout_0"]["measures"] == {"messages": 1, "agreed": 1}


@pytest.mark.parametrize(
    ("answer", "ending"),
    [("hall", Ending.TERMINATED), ("pond or hall", Ending.TRUNCATED), ("", Ending.TRUNCATED)],
)
def test_one_wrong_or_hedged_answer_loses_for_all(answer, ending):
    match = playing(TRAIL, max_turns=1)
    assert say(match, "pond", answer) == {seat: {"task": 0} for seat in match.seats}
    assert match.ending is ending
    assert match.infos["scout_1"]["valid"] == (answer == "hall")


@pytest.mark.parametrize(("difficulty", "message"), [("easy", "ben dan"), ("hard", "ben " * 11)])
def test_a_refused_message_is_not_sent_and_only_its_sender_is_told(difficulty, message):
    match = playing(TRAIL, difficulty=difficulty)
    say(match, message, "pass")
    assert match.observations["scout_0"].startswith("Not sent") and not match.infos["scout_0"]["valid"]
    assert match.observations["scout_1"] == "Say:"


@pytest.mark.parametrize("scouts", [2, 3])
def test_without_any_one_scout_every_place_is_as_likely(scouts):
    """Over all tasks with the same words, and with everything that the others can see pooled."""
    trails = every_linking(TeamSearch(scouts=scouts, places=3).draw(0))
    answers = defaultdict(Counter)
    for trail in trails:
        match, seen = playing(trail, difficulty="medium", messages=False), defaultdict(list)
        while match.ending is None:
            for seat in match.seats:
                seen[seat].append([match.observations[seat], match.infos[seat]])
            say(match, *map(match.oracle, match.seats))
        for absent in match.seats:
            pooled = json.dumps({seat: seen[seat] for seat in match.seats if seat != absent})
            answers[pooled][trail.answer] += 1
    assert len(trails) == 3 * 6 ** (scouts - 1)
    assert all(len(counts) == 3 and len(set(counts.values())) == 1 for counts in answers.values())


def test_the_oracles_win_every_linking_with_messages_and_a_third_without():
    trails = every_linking(TRAIL)
    assert sum(oracles_finish(playing(trail)) for trail in trails) == 18
    assert sum(oracles_finish(playing(trail, messages=False)) for trail in trails) == 6


@pytest.mark.parametrize("split", ["train", "test"])
def test_each_split_draws_the_linkings_evenly(split):
    counts = Counter()
    for trail in map(TeamSearch(difficulty="easy", split=split).draw, range(1800)):
        ranks = zip(trail.layers[1:], trail.targets, strict=True)
        counts[tuple(tuple(map(layer.index, targets)) for layer, targets in ranks)] += 1
    # The 99.9th percentile of chi-squared with 17 degrees of freedom.
    assert len(counts) == 18 and sum((count - 100) ** 2 / 100 for count in counts.values()) < 40.79


def test_the_splits_share_no_set_of_words():
    train, test = (
        {trail.layers for trail in map(TeamSearch(places=10, scouts=2, split=split).draw, range(300))}
        for split in ("train", "test")
    )
    assert not train & test


def test_the_oracle_believes_its_teammates_and_not_the_task():
    match = playing(TRAIL, difficulty="medium")
    say(match, "I think it is Dan", "Ann -> pond, Ben -> hall, Dan -> barn")
    assert match.oracle("scout_1") == "barn"
    say(match, "pass", "pass")
    assert [match.oracle(seat) for seat in match.seats] == ["hall", "barn"]


def test_the_largest_game_is_solved(begin):
    assert oracles_finish(begin("TeamSearch-v0", scouts=6, places=10, difficulty="hard"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scouts": 1}, "at least 2"),
        ({"scouts": 7}, "6 at most"),
        ({"places": 11}, "10 at most"),
        ({"difficulty": "tiny"}, "easy"),
        ({"mesages": False}, "Did you mean 'messages'"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make("TeamSearch-v0", **options)


def test_the_benchmark_finds_no_silent_strategy_above_chance():
    command = [sys.executable, ROOT / "benchmarks" / "team_silence.py", "--tasks", "60"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert f"all {3**3 * 3**6:,} silent strategies for an easy task wins 1/3 of" in output
    assert "| hard | 12.5% | 100.0% |" in output
