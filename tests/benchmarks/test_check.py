import pytest

import gym_agents
from gym_agents.benchmarks.checks.suite import CHECKS, make_subject, run_check

BROKEN = [
    ("farama", "OutsideItsSpace", "observation"),
    ("farama", "NewSpaceEachTime", "same space object"),
    ("info", "SetInInfo", "not JSON-safe"),
    ("info", "BothFlags", "both set"),
    ("info", "HiddenBonus", "do not sum"),
    ("repeats", "RemembersEpisodes", "played again"),
    ("interleaving", "SharedGenerator", "interleaved"),
    ("interleaving", "GlobalSeed", "global generator"),
    ("threads", "SharedScratch", "threads"),
    ("hash_seed", "HashedText", "PYTHONHASHSEED"),
    ("forks_equal", "ForkRerolls", "in the fork"),
    ("forks_independent", "ShallowFork", "after its forks were played"),
    ("oracle", "LazyOracle", "refused as invalid"),
    ("oracle", "OracleNeverWins", "had not solved"),
    ("oracle", "PaysDouble", "paid 2.0"),
    ("noop", "SilencePays", "solved by doing nothing"),
    ("noop", "EveryoneWins", "doing nothing 1.00"),
    ("random", "CoinFlip", "the ceiling is 20%"),
    ("random", "EveryoneWins", "random play 1.00"),
    ("junk", "TrustsItsInput", "raised ValueError"),
    ("noop", "PaysEveryone", "paid 1 by doing nothing"),
    ("noop", "PaysForTurns", "paid 4 by doing nothing"),
    ("random", "PaysEveryone", "100.0%"),
    ("junk", "LongTalkWins", "paid in full"),
    ("junk", "CrashesLate", "raised UnicodeEncodeError"),
    ("junk", "OneStrike", "ended the episode"),
    ("oracle", "UndeclaredScore", "had not solved"),
    ("oracle", "ScoresTooHigh", "outside the range"),
    ("random", "LosesWithoutBound", "outside the range"),
    ("noop", "AnyReplyScores", "doing nothing 0.55; it must lead by more than 0.1"),
    ("random", "AnyReplyScores", "must lead"),
    ("noop", "SilenceScores", "empty replies 0.55"),
    ("junk", "LongTalkScores", "paid in full"),
    ("splits", "SplitByPosition", "the same task"),
    ("splits", "FewRealTasks", "the same task"),
]


def result_of(name, broken):
    return run_check(name, make_subject(f"tests.benchmarks.broken:{broken}", {}, 30))


@pytest.mark.parametrize(("name", "broken", "finding"), BROKEN)
def test_a_check_fails_on_the_fault_that_it_is_for(name, broken, finding):
    result = result_of(name, broken)
    assert result.status == "failed" and finding in result.detail, result


def test_every_check_has_a_broken_environment():
    assert {name for name, _, _ in BROKEN} == set(CHECKS)


@pytest.mark.parametrize("broken", ["SharedGenerator", "SharedScratch", "HashedText"])
def test_these_faults_are_invisible_to_playing_in_sequence(broken):
    assert result_of("repeats", broken).status == "passed"


@pytest.mark.long
@pytest.mark.parametrize("env", ["Sums-v0", "Countdown-v0"])
def test_the_environments_pass_before_they_are_broken(env):
    report = gym_agents.check(env, tasks=30)
    assert {each.status for each in report.checks} == {"passed"}, report


def test_a_declared_ceiling_is_honoured():
    assert result_of("random", "HonestCoinFlip").status == "passed"


@pytest.mark.parametrize("env", ["Scored", "ScoredOutOfTen"])
@pytest.mark.parametrize("name", ["oracle", "noop", "random", "junk"])
def test_a_declared_score_is_judged_by_the_oracles_lead(env, name):
    assert result_of(name, env).status == "passed"


def test_a_plain_gymnasium_environment_is_held_only_to_what_it_promises():
    report = gym_agents.check("tests.benchmarks.broken:Outsider", tasks=5)
    unpromised = {each.name for each in report.checks if each.status == "not promised"}
    assert report.ok, report
    assert unpromised == {"forks_equal", "forks_independent", "oracle", "splits"}
