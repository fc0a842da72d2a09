import random

import pytest

import gym_agents
from gym_agents.benchmarks.intervals import mean_interval, success_interval
from gym_agents.benchmarks.metrics import seat_table, summarise


@pytest.mark.parametrize(
    ("solved", "tasks", "interval"),
    # The first two are examples in Newcombe (1998); the others are n / (n + 1.96^2) and its mirror image.
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_one_attempt_a_task_gives_wilsons_interval(solved, tasks, interval):
    rate, found = success_interval([[index < solved] for index in range(tasks)])
    assert rate == solved / tasks
    assert found == pytest.approx(interval, abs=1e-4)


def test_repeating_the_same_result_does_not_narrow_the_interval():
    outcomes = [index < 30 for index in range(50)]
    assert success_interval([[each] * 8 for each in outcomes]) == success_interval(
        [[each] for each in outcomes]
    )


def test_the_interval_covers_the_truth_when_attempts_at_a_task_are_alike():
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        chances = [rng.betavariate(0.6, 0.4) for _ in range(40)]
        _, (low, high) = success_interval([[rng.random() < chance for _ in range(8)] for chance in chances])
        covered += low <= 0.6 <= high
    assert 930 <= covered <= 975


@pytest.mark.parametrize(("tasks", "quantile"), [(2, 12.706), (6, 2.571), (10, 2.262), (100, 1.984)])
def test_a_means_interval_is_students_over_tasks(tasks, quantile):
    results = [[index % 2 - 5, index % 2 + 5] for index in range(tasks)]
    half = quantile * 0.5 / (tasks - 1) ** 0.5
    assert mean_interval(results) == pytest.approx((0.5 - half, 0.5 + half), abs=1e-3)


@pytest.mark.parametrize("results", [[[1]], [[1], [1], [1]], [[0.1, 0.2], [0.15], [0.3, 0]]])
def test_tasks_that_all_agree_give_no_interval_rather_than_one_without_width(results):
    assert mean_interval(results) is None


def test_measures_are_kept_apart_by_seat_and_kind_of_task():
    def episode(group, kind, share):
        seats = {
            "a_0": gym_agents.Seat(rewards={"task": share}, measures={"share": share}),
            "b_0": gym_agents.Seat(rewards={"task": 1 - share}, measures={"share": 1 - share}),
        }
        return gym_agents.Episode(
            gym_agents.Task("x"), group, 0, gym_agents.Ending.TERMINATED, seats=seats, task_type=kind
        )

    summary = summarise([episode("1", "low", 0.1), episode("2", "low", 0.3), episode("3", "high", 0.8)])
    assert [(row[0], row[-1]) for row in seat_table(summary)[1:]] == [
        *[("a_0", "0.400"), ("  high", "0.800"), ("  low", "0.200")],
        *[("b_0", "0.600"), ("  high", "0.200"), ("  low", "0.800")],
    ]
