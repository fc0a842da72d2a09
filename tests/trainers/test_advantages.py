"""Estimators against hand calculations. tests/reference has those with published outputs."""

from dataclasses import replace

import numpy as np
import pytest

from gym_agents import Ending, InputError, estimate_advantages, evaluate, read_episodes
from gym_agents.trainers.advantages.estimator import BUILT_IN, Estimator
from gym_agents.trainers.credit import batch_of, estimate
from gym_agents.trainers.stages import Reinforcement
from tests.support.commands import ROOT
from tests.support.episodes import episode, group, turn
from tests.support.learning import DOORS

HALF = 0.5**0.5
"""The standard score of either of two different values."""


def values_of(name, episodes, settings=None, values=None, **options):
    takes = Estimator.of({"name": name, **options}).takes
    stage = Reinforcement(
        steps=1,
        learning_rate=1,
        advantage={"name": name, **options},
        rollout={"counterfactual": "counterfactual", "marginal": "muted"}.get(name, "group"),
        critic={} if "values" in takes else None,
        **settings or {},
    )
    batch = batch_of(episodes, stage)
    values = values or [[[np.zeros((1, 3))] * len(each.turns) for each in own] for own in batch.groups]
    result = estimate(batch, stage, values=values, decode=str)
    return [turns for own in result.advantages for turns in own]


def close(expected):
    return [pytest.approx(each, abs=1e-4) for each in expected]


def varied(parent, turns, attempt, seat="agent_0", branch=0):
    return episode(turns, attempt=attempt, parent=parent.id, branch_turn=branch, changed_seat=seat)


def test_grpo_standardises_by_the_sample_deviation():
    assert values_of("grpo", group([1], [0], [0], [0])) == close([[1.5], [-0.5], [-0.5], [-0.5]])


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize(
    "returns", [[9.9] * 8, [0.1 + 0.2, 0.3, 0.3], [1.0]], ids=["equal", "rounded", "alone"]
)
def test_equal_returns_give_exactly_zero(name, returns):
    episodes = group(*([each] for each in returns))
    episodes += [varied(each, [returns[0]], 100 + each.attempt) for each in episodes]
    assert not np.any(np.hstack([np.hstack(turns) for turns in values_of(name, episodes)]))


@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"counterfactual"}))
def test_an_episode_lost_to_an_error_moves_no_baseline(name):
    played = group([0, 1], [0], [0, 0, 0.5])
    lost = episode([0, 0], attempt=9, ending=Ending.ERROR)
    assert values_of(name, [*played, lost]) == values_of(name, played)
    assert values_of(name, [*played, replace(lost, ending=Ending.TRUNCATED)])[:3] != values_of(name, played)


def test_reinforce_pp_carries_a_reward_back_over_observations():
    first, second = values_of("reinforce_pp", group([0, 1], [0, 0]))
    assert np.ravel(first + second) == pytest.approx(np.array([1, 1, -1, -1]) * 0.75**0.5)


def test_loop_drops_episodes_with_next_to_no_advantage():
    assert values_of("rloo", group([1], [0], [0.501]), threshold=0.01) == close([[0.7495], [-0.7505], [0]])


def test_state_keys_can_be_the_anchors():
    episodes = group([turn(1, seen="a", state_key="k")], [turn(0, seen="b", state_key="k")])
    assert values_of("gigpo", episodes, std=False) == close([[0.5], [-0.5]])
    assert values_of("gigpo", episodes, std=False, anchor="state") == close([[1], [-1]])


def test_proxmo_takes_the_share_of_successes_whatever_the_rewards_scale():
    # p = 1/4, so w = 1 + beta (logistic(0.75) - 1/2) for the success, and the same of -0.25 for a failure.
    found = values_of("proxmo", group([10], [0], [0], [0]), omega=0, alpha=1, beta=1)
    assert found[:2] == close([[7.5 * 1.179179], [-2.5 * 0.937823]])


def test_a_penalty_is_not_scaled_and_is_a_reward_where_an_estimator_has_no_rule_for_it():
    episodes = group([turn(0), turn(0, valid=False), turn(1)], [turn(0)])
    settings = {"reward_scale": 10, "invalid_penalty": 1}
    # Returns-to-go are 9, 9, 10 and 0: their mean is 7, and their deviation 16.5^0.5.
    assert values_of("rebn", episodes, settings) == close([np.array([2, 2, 3]) / 16.5**0.5, [-7 / 16.5**0.5]])
    # Copies of the return are 10, 9, 10 and 0.
    assert values_of("dr_grpo", episodes, settings, weighting="step") == close([[2.75, 1.75, 2.75], [-7.25]])


def test_duca_normalises_each_channel_on_its_own():
    episodes = group([turn({"task": 100, "progress": 0})], [turn({"task": 0, "progress": 0.01})])
    assert values_of("duca", episodes, turn_weight=0.25) == close([[0.75], [-0.75]])


def test_maac_bootstraps_one_step_and_compares_turns_of_one_number():
    values = [[[np.full((1, 3), value) for value in each] for each in ([0.0, 1.0], [0.0, 0.0])]]
    # First turns: 0.9 and 0. Second turns: 0.5 - 1 and 0.
    assert values_of("maac", group([0, 0.5], [0, 0]), values=values) == close([[1, -1], [-1, 1]])


def test_hae_charges_for_keeping_and_more_for_rewriting_a_kept_subgoal():
    replies = [
        f"<switch>{how}</switch><subgoal>{goal}</subgoal>x" for how, goal in [("SWITCH", "a"), ("KEEP", "b")]
    ]
    played = episode([turn(0, reply=reply) for reply in replies])
    values = [[[np.zeros((len(reply), 3)) for reply in replies]]]
    options = {"normalise": False, "keep_penalty": 0.3, "rewrite_penalty": 1}
    result = Estimator.of({"name": "hae", **options})([[played]], values=values, decode=lambda ids: chr(*ids))
    first, second = result.advantages[0][0]
    assert first == pytest.approx([-1.15] * len(replies[0]))
    assert second == pytest.approx([-1.15] * 21 + [0] * 20 + [-1.15])


def test_a_retry_is_compared_with_its_parent_and_only_after_the_branch():
    failed, other = group([0, 0], [0, 0])
    again = episode([0, 1], attempt=2, parent=failed.id, branch_turn=1)
    assert values_of("retry", [failed, other, again]) == [
        [0, 0],
        [0, 0],
        [None, pytest.approx(HALF, abs=1e-4)],
    ]


def test_a_counterfactual_credits_the_turn_that_made_the_difference():
    [played] = group([0, 0, 1])
    others = [
        varied(played, [0, 0, reward], 1 + n, branch=at)
        for n, (at, reward) in enumerate([(0, 1), (1, 0), (1, 0.5)])
    ]
    assert values_of("counterfactual", [played, *others]) == [[0, 0.75, None]]


def team(reward, **fields):
    return [turn(reward, seat=seat, **fields) for seat in ("a_0", "b_0")]


def test_marginal_credit_goes_to_the_seat_that_was_needed():
    won, lost = group(team(1), team(0))
    muted = [(won, "a_0", 0), (won, "b_0", 1), (lost, "a_0", 0), (lost, "b_0", 0)]
    others = [varied(parent, team(reward), 2 + n, seat) for n, (parent, seat, reward) in enumerate(muted)]
    assert values_of("marginal", [won, lost, *others]) == close([[2 * HALF, HALF], [-2 * HALF, -HALF]])


def test_magrpo_without_branches_gives_every_turn_the_teams_advantage():
    episodes = group(team(0) + team(1, step=1), team(0) + team(0, step=1))
    assert values_of("magrpo", episodes) == close([[1] * 4, [-1] * 4])


def test_magrpo_backs_values_up_a_tree():
    first, second = group(team(0) + team(1, step=1), team(0) + team(0, step=1))
    forks = [
        episode(team(0) + team(reward, step=1), attempt=2 + n, parent=parent.id, branch_turn=2)
        for n, (parent, reward) in enumerate([(first, 0), (second, 3)])
    ]
    # The first joint actions are worth 0.5 and 1.5, although their own episodes returned 1 and 0.
    expected = [[-1, -1, 1, 1], [1, 1, -1, -1], [None, None, -1, -1], [None, None, 1, 1]]
    assert values_of("magrpo", [first, second, *forks]) == expected


def test_a_frozen_seat_enters_no_baseline():
    episodes = group([turn(1, seat="a_0"), turn(50, seat="a_1")], [turn(0, seat="a_0"), turn(9, seat="a_1")])
    players = {"a_0": "train", "a_1": "frozen"}
    seated = [
        replace(each, seats={name: replace(seat, player=players[name]) for name, seat in each.seats.items()})
        for each in episodes
    ]
    for name, size in (("dr_mas", HALF), ("rebn", 1), ("magrpo", 1)):
        assert values_of(name, seated) == [[pytest.approx(each, abs=1e-4), None] for each in (size, -size)]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    evaluate(DOORS, "random", folder, tasks=10, attempts=4)
    return folder


def test_a_users_estimator_runs_on_a_stored_run(stored):
    name = f"{ROOT}/trainers/methods/own_advantage.py:quick_wins"
    found, episodes = estimate_advantages(stored, {"name": name, "gamma": 0.5}), list(read_episodes(stored))
    won = next(each for each in episodes if each.success)
    gain = 1 - sum(each.success for each in episodes if each.group == won.group) / 4
    assert len(found) == 40 and gain and found[won.id][-2:] == [gain / 2, gain]
    assert estimate_advantages(stored, "dr_grpo")[won.id] == [gain] * len(won.turns)


@pytest.mark.parametrize(
    "parameters",
    [
        "groups: OnlyForTypeCheckers, scale=1",
        "groups, scale=1, weights: np.ndarray = np.ones(2)",
        "groups, scale=1, baseline=np.mean",
        "groups, scale: float = 1, cap: float = np.inf, floor: float = None",
    ],
)
def test_a_users_estimator_may_have_any_annotations_and_defaults(tmp_path, parameters):
    (tmp_path / "own.py").write_text(
        "from __future__ import annotations\nimport numpy as np\n"
        f"def own({parameters}):\n    return [[scale * each.reward for each in group] for group in groups]\n"
    )
    assert values_of(f"{tmp_path}/own.py:own", group([1], [0]), scale=3) == [[3], [0]]
    Reinforcement(steps=1, learning_rate=1, advantage=f"{tmp_path}/own.py:own").model_dump(mode="json")


def test_an_estimator_may_give_a_number_an_episode_or_arrays(stored):
    assert set(estimate_advantages(stored, lambda groups: np.ones((10, 4)))["test-0#0"]) == {1.0}


@pytest.mark.parametrize(
    ("advantage", "message"),
    [
        ("gigop", "Did you mean 'gigpo'"),
        ({"name": "gigpo", "gama": 1}, "Did you mean 'gamma'"),
        ({"name": "gigpo", "gamma": 2}, "gamma: .*less than or equal to 1"),
        ("nowhere.py:f", "There is no file nowhere.py"),
        ("turn_gae", "needs a critic"),
        (lambda groups: None, "each of the 10 groups, not NoneType"),
        (lambda groups: [[1] for _ in groups], "each of the 4 episodes of test-0, not 1"),
        (lambda groups: [[[1] * 9] * 4] * 10, "turns of test-0#0, not 9"),
        (lambda groups: [[[[1, 2]] * len(e.turns) for e in g] for g in groups], "1 sampled tokens in turn 0"),
        (lambda groups: 1 / 0, r"ZeroDivisionError.*test_advantages.py, line"),
    ],
)
def test_a_faulty_estimator_is_refused_with_the_cause(stored, advantage, message):
    with pytest.raises(InputError, match=message):
        estimate_advantages(stored, advantage)
