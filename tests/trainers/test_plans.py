"""Which episodes a step plays: forks, mixes, horizons and pools. No model is needed."""

from collections import Counter

import pytest

from gym_agents import InputError, Task
from gym_agents.agents import NoopAgent, OracleAgent, RandomAgent
from gym_agents.rollout import Job, counterfactual_values, run_episodes
from gym_agents.trainers.advantages.branches import _root_of
from gym_agents.trainers.playing import play_groups
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.schedule import Schedule
from tests.support.learning import DOORS, SIGNALS, recipe, stage


def schedule_of(env, stages, **settings):
    return Schedule.of(load_recipe(recipe("m", env, stages, **settings)))


def play(env, method, **settings):
    schedule = schedule_of(env, stage(method, **settings))
    step, agents = next(schedule.steps()), {"train": RandomAgent(), "oracle": OracleAgent()}
    played = play_groups(schedule.jobs(step), step.stage, lambda jobs: run_episodes(jobs, agents))
    by_id = {each.id: each for each in played.episodes}
    assert len(by_id) == len(played.episodes) and all(each.scored for each in played.episodes)
    return played, [(each, by_id[each.parent]) for each in played.episodes if each.parent]


def replies(turns):
    return [turn.reply for turn in turns]


def test_trees_share_their_stems_and_keep_some_leaves():
    played, forks = play(DOORS, "tree_grpo", rollout={"branches": 2, "rounds": 2, "keep": 3})
    assert (len(played.episodes), len(played.usable)) == (6 * 2 * 5, 6 * 2 * 3)
    assert all(fork.turns[: fork.branch_turn] == parent.turns[: fork.branch_turn] for fork, parent in forks)
    assert any(parent.parent for _, parent in forks) and len({fork.branch_turn for fork, _ in forks}) > 3
    kept, roots = {each.id: each for each in played.usable}, {each.id for each in played.episodes[:12]}
    trees = Counter(_root_of(each, kept) for each in played.usable)
    assert trees == dict.fromkeys(roots, 3)


def test_a_joint_tree_tries_every_number_of_joint_actions_at_each_depth():
    played, forks = play(SIGNALS, "magrpo", group_size=3, rollout="joint_tree")
    assert len(played.usable) == 6 * 9 and {fork.branch_turn for fork, _ in forks} == {2}


@pytest.mark.parametrize(("turn", "expected"), [(1, 1), (-1, 4), (99, 4), (f"{__file__}:third", 2)])
def test_only_failures_are_retried_from_the_chosen_turn(turn, expected):
    played, forks = play(DOORS, "retry", rollout={"turn": turn, "attempts": 2})
    failures = sum(not each.success and not each.parent for each in played.episodes)
    assert 0 < failures < 24 and len(forks) == 2 * failures
    assert {(fork.branch_turn, parent.success) for fork, parent in forks} == {(expected, False)}


def third(episode):
    return 2


def test_a_counterfactual_differs_from_its_parent_in_one_move_alone():
    _, forks = play(SIGNALS, "counterfactual", rollout={"samples": 3})
    assert len(forks) == 6 * 4 * 3
    changed = Counter(
        tuple(
            old.seat == fork.changed_seat
            for old, new in zip(parent.turns, fork.turns, strict=True)
            if old.reply != new.reply
        )
        for fork, parent in forks
    )
    assert changed.keys() == {(), (True,)}


def test_a_muted_seat_does_nothing_while_the_others_go_on():
    _, forks = play(SIGNALS, "marginal", group_size=2)
    assert len(forks) == 6 * 2 * 2
    for fork, parent in forks:
        expected = ["" if turn.seat == fork.changed_seat else turn.reply for turn in parent.turns]
        assert replies(fork.turns) == expected


def test_choice_tasks_pay_for_the_oracles_move_in_either_place():
    played, forks = play(DOORS, "act", group_size=4, rollout={"turns": 3})
    differing = sum(fork.turns[-1].reply != parent.turns[fork.branch_turn].reply for fork, parent in forks)
    assert len(forks) == 18 and 0 < differing < 18 and len(played.usable) == 4 * differing
    assert all(each.success == (each.turns[0].reply == each.task.options["expert"]) for each in played.usable)
    assert {each.turns[0].observation.endswith(each.task.options["expert"]) for each in played.usable} == {
        True,
        False,
    }


def test_the_values_of_a_turns_choices_are_exact():
    [played] = run_episodes([Job(Task(DOORS, {"max_turns": 3}), "g")], OracleAgent())
    expected = {key: float(key == played.turns[1].action) for key in ("gold", "iron", "tin")}
    assert counterfactual_values(played, 1, OracleAgent()) == expected


def test_a_seats_move_is_valued_with_the_simultaneous_move_held():
    [played] = run_episodes([Job(Task(SIGNALS), "g")], OracleAgent())
    said = played.turns[3].action
    assert counterfactual_values(played, 3, NoopAgent(), replies=[said, "no"]) == {said: 1.0, "no": 0.5}


def test_the_move_that_was_made_has_the_return_that_was_seen():
    for played in run_episodes([Job(Task(DOORS), "g", attempt, 7) for attempt in range(20)], RandomAgent()):
        assert counterfactual_values(played, 0, RandomAgent(), seed=7)[played.turns[0].reply] == played.reward


def test_values_need_a_turn_and_replies():
    [played] = run_episodes([Job(Task("Sums-v0"), "g")], OracleAgent())
    with pytest.raises(InputError, match="no action at turn 1"):
        counterfactual_values(played, 1, OracleAgent())
    with pytest.raises(InputError, match="Give `replies`"):
        counterfactual_values(played, 0, OracleAgent())


def test_a_mix_keeps_to_its_weights_and_a_horizon_sets_the_limit():
    mix = [{"env": DOORS, "weight": 3}, {"env": "Countdown-v0", "env_options": {"length": 2}}]
    schedule = schedule_of("", stage(steps=5, tasks=4, horizon={"turns": [2, 4], "every": 2}), mix=mix)
    steps = [[job.task for job in schedule.jobs(step)] for step in schedule.steps()]
    assert all(Counter(task.env for task in tasks) == {DOORS: 3, "Countdown-v0": 1} for tasks in steps)
    assert [{task.options["max_turns"] for task in tasks} for tasks in steps] == [{2}, {2}, {4}, {4}, {4}]
    assert len({(task.env, task.seed) for tasks in steps for task in tasks}) == 20


def test_the_pool_holds_the_latest_snapshots_and_either_seat_learns():
    schedule = schedule_of(SIGNALS, stage(steps=8, tasks=60, self_play={"every": 2, "size": 2}))
    met = [Counter(tuple(job.players.values()) for job in schedule.jobs(step)) for step in schedule.steps()]
    assert met[0].keys() == {("train", "train"), ("train", "past-0"), ("past-0", "train")}
    assert {player for pair in met[7] for player in pair} == {"train", "past-4", "past-6"}
    assert 15 < met[7]["train", "train"] < 45


@pytest.mark.parametrize(
    ("env", "stages", "message"),
    [
        (SIGNALS, stage(seats={"lefty": "train"}), "Did you mean 'left_0'"),
        (SIGNALS, stage(seats={"*": "oracle"}), "no seat .* is trained"),
        (SIGNALS, stage(seats={"left": "train:../up"}), "as in train:buyer"),
        (SIGNALS, stage(seats={"left": "script"}), "no script for left_0"),
        (DOORS, stage(self_play={}), "needs two trained seats"),
        (DOORS, stage("ppo", critic=None), "needs a critic"),
        (DOORS, stage(critic={}), "can have no critic"),
        (DOORS, stage("ppo", critic={"kind": "central"}), "central critic values turns"),
        (DOORS, stage("ppo", replay={}), "replay keeps old advantages"),
        (DOORS, stage("gspo", replay={}), "add `loss: {tis: {}}`"),
        (DOORS, stage(advantage="marginal"), "needs `rollout: muted`"),
        (DOORS, stage(rollout="muted"), "which grpo does not read"),
        (DOORS, stage(loss={"kl": {"form": "k1"}}), "no expected gradient"),
        (DOORS, stage(filter={"top_p": 0.9, "min_p": 0.1}), "give one of"),
        (DOORS, stage(env_options={"split": "test"}), "held out"),
        ("", stage(), "env: this key is required"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(env, stages, message):
    with pytest.raises(InputError, match=message):
        schedule_of(env, stages)


def test_a_stages_options_go_over_those_of_the_mix_that_it_inherits():
    mix = [{"env": DOORS, "env_options": {"max_turns": 3}}, {"env": DOORS}]
    stages = {"short": stage()["rl"], "long": stage(env_options={"max_turns": 9})["rl"]}
    stages["own"] = stage(mix=mix, env_options={"max_turns": 7})["rl"]
    venues = schedule_of("", stages, mix=mix, env_options={"max_turns": 4}).venues
    limits = [[venue.source.options["max_turns"] for venue in own] for own in venues.values()]
    assert limits == [[3, 4], [9, 9], [3, 7]]


@pytest.mark.parametrize("keep", [None, 3])
def test_a_leaf_has_the_turns_of_its_parent_up_to_its_branch(keep):
    played, _ = play(DOORS, "tree_grpo", tasks=20, rollout={"rounds": 3, "keep": keep})
    by_id = {each.id: each for each in played.episodes}
    for leaf in filter(lambda each: each.parent, played.usable):
        assert replies(leaf.turns[: leaf.branch_turn]) == replies(
            by_id[leaf.parent].turns[: leaf.branch_turn]
        )
